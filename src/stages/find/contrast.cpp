#include "stages/find/contrast.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::stages {
namespace {

/// The summaries along the side of a patch, which make about 24 mm.
constexpr std::size_t patch_cells = 6;
constexpr std::size_t fewest_in_patch = 5;

/// An intensity, and the share of its cell that a tissue fills.
struct TissueSample {
  int share;
  float value;
};

/// The median of the purest fifth. Thick slices leave hardly any cell pure.
float level_of(std::vector<TissueSample>& samples) {
  const auto end = samples.begin() + (std::ssize(samples) + 4) / 5;
  std::ranges::nth_element(samples, end, std::greater(), &TissueSample::share);
  std::vector<float> values(end - samples.begin());
  std::transform(samples.begin(), end, values.begin(),
                 [](const TissueSample& sample) { return sample.value; });
  return image::quantile(std::move(values), 0.5);
}

}  // namespace

TissueLevels tissue_levels(const CellSummaries& summaries, const std::vector<float>& values) {
  using ByTissue = std::array<std::vector<TissueSample>, 3>;
  const auto& size = summaries.grid.size;
  const std::size_t side = std::ranges::max(size) / patch_cells + 1;
  ByTissue all;
  std::vector<ByTissue> patches(side * side * side);
  for (std::size_t row = 0, i = 0; row < size[1] * size[2]; ++row) {
    ByTissue* const patch_row =
        &patches[(row / size[1] / patch_cells * side + row % size[1] / patch_cells) * side];
    for (std::size_t x = 0; x < size[0]; ++x, ++i) {
      const CellSummary& cell = summaries.cells[i];
      if (cell.share <= network::whole_cell / 2 || std::isnan(values[i])) continue;
      if (cell.tissue != 1) all[cell.tissue].push_back({cell.share, values[i]});
      if (cell.tissue != 0) patch_row[x / patch_cells][cell.tissue].push_back({cell.share, values[i]});
    }
  }
  std::vector<float> differences;
  for (ByTissue& samples : patches) {
    if (std::min(samples[1].size(), samples[2].size()) >= fewest_in_patch)
      differences.push_back(level_of(samples[1]) - level_of(samples[2]));
  }
  const double wm = level_of(all[2]);
  return {level_of(all[0]), wm + image::quantile(std::move(differences), 0.5), wm};
}

Contrast contrast_of(const TissueLevels& levels) {
  const double grey = levels.gm - levels.wm;
  const double fluid = levels.csf - levels.wm;
  // In a T2, CSF lies much farther above GM than that lies above WM.
  if (fluid > 0) return fluid > 2.2 * grey ? Contrast::t2 : Contrast::pd;
  // Some FLAIRs show GM and WM alike, but no T1 does.
  if (grey < 0.05 * fluid) return Contrast::t1;
  // A short repetition time leaves a PD's CSF a little darker than its tissue.
  return -fluid < 0.7 * grey ? Contrast::pd : Contrast::flair;
}

Contrast contrast_of(const std::vector<TissueClass>& classes, std::size_t channel) {
  return contrast_of({classes.front().mean[channel], classes[(classes.size() - 1) / 2].mean[channel],
                      classes.back().mean[channel]});
}

const char* contrast_title(Contrast contrast) {
  return std::array{"T1", "T2", "PD", "FLAIR"}.at(static_cast<std::size_t>(contrast));
}

}  // namespace mixel::stages
