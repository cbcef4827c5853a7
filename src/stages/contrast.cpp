#include "stages/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace mixel::stages {
namespace {

/// In cells of the labelling, which makes about 24 mm.
constexpr std::size_t patch_cells = 12;
constexpr std::size_t fewest_in_patch = 5;

/// An intensity, and the share of its cell that a tissue fills.
struct Sample {
  int share;
  float value;
};

/// The median of the purest fifth. Thick slices leave hardly any cell pure.
float level_of(std::vector<Sample> samples) {
  const auto end = samples.begin() + (std::ssize(samples) + 4) / 5;
  std::ranges::nth_element(samples, end, std::greater(), &Sample::share);
  std::vector<float> values(end - samples.begin());
  std::transform(samples.begin(), end, values.begin(), [](const Sample& sample) { return sample.value; });
  return image::quantile(std::move(values), 0.5);
}

}  // namespace

TissueLevels tissue_levels(const Labelling& labelling, const ImageView& image) {
  using namespace network;
  using ByTissue = std::array<std::vector<Sample>, 3>;
  ByTissue all;
  std::map<std::array<std::size_t, 3>, ByTissue> patches;
  for_each_sample(
      labelling, image, [&](const Shares& shares, float value, const std::array<std::size_t, 3>& cell) {
        // Unlike the sulci, the ventricles hold no vessels and no dura, and stripping leaves them whole.
        const std::array<int, 3> tissues{shares[lateral_ventricle] + shares[csf] * 3 / 4, shares[cortex],
                                         shares[white_matter]};
        const auto k = std::ranges::max_element(tissues) - tissues.begin();
        if (tissues[k] <= whole_cell / 2 || !std::isfinite(value)) return;
        all[k].push_back({tissues[k], value});
        if (k > 0)
          patches[{cell[0] / patch_cells, cell[1] / patch_cells, cell[2] / patch_cells}][k].push_back(
              {tissues[k], value});
      });
  std::vector<float> differences;
  for (const auto& [patch, samples] : patches) {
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

const char* contrast_title(Contrast contrast) {
  return std::array{"T1", "T2", "PD", "FLAIR"}.at(static_cast<std::size_t>(contrast));
}

}  // namespace mixel::stages
