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

float darkest_of(const std::vector<float>& values) {
  // A prime, so that the sample does not follow rows or planes.
  constexpr std::size_t step = 7;
  std::vector<float> sample;
  for (std::size_t i = 0; i < values.size(); i += step) {
    if (!std::isnan(values[i])) sample.push_back(values[i]);
  }
  // A stripped image's background is one value, which need not be that of no signal.
  const float darkest = image::quantile(sample, 0.002);
  if (image::quantile(sample, 0.2) == darkest) std::erase(sample, darkest);
  return image::quantile(std::move(sample), 0.002);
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
      if (cell.share <= network::whole_cell / 2 || cell.tissue == CellSummary::dura || std::isnan(values[i]))
        continue;
      if (cell.tissue != CellSummary::gm) all[cell.tissue].push_back({cell.share, values[i]});
      if (cell.tissue != CellSummary::csf)
        patch_row[x / patch_cells][cell.tissue].push_back({cell.share, values[i]});
    }
  }
  std::vector<float> differences;
  for (ByTissue& samples : patches) {
    if (std::min(samples[1].size(), samples[2].size()) >= fewest_in_patch)
      differences.push_back(level_of(samples[1]) - level_of(samples[2]));
  }
  const double wm = level_of(all[2]);
  return {level_of(all[0]), wm + image::quantile(std::move(differences), 0.5), wm, darkest_of(values)};
}

double bright_dura(const CellSummaries& summaries, const std::vector<float>& values,
                   const TissueLevels& levels) {
  // About 5 ml.
  constexpr int fewest = 60;
  int dura = 0;
  int bright = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const CellSummary& cell = summaries.cells[i];
    if (cell.tissue != CellSummary::dura || cell.share <= network::whole_cell / 2) continue;
    ++dura;
    bright += int(values[i] > levels.wm);
  }
  return double(bright) / std::max(dura, fewest);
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

double zero_of(const TissueLevels& levels) {
  // Even in a stripped image, the darkest voxels have less than this share of WM's signal.
  constexpr double brightest_darkest = 0.6;
  const bool is_plausible = std::min({levels.csf, levels.gm, levels.wm}) > 0 &&
                            std::abs(levels.darkest) < brightest_darkest * levels.wm;
  return is_plausible ? 0 : levels.darkest;
}

const char* contrast_title(Contrast contrast) {
  return std::array{"T1", "T2", "PD", "FLAIR"}.at(static_cast<std::size_t>(contrast));
}

}  // namespace mixel::stages
