#include "pipeline/enhancement.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "extraction/brain_mask.hpp"
#include "pipeline/placement.hpp"

namespace mixel::pipeline {
namespace {

/// Half the thickness of what counts as thin.
constexpr double thin_radius_mm = 1.2;
/// Over its surroundings, as a share of the brain's mean.
constexpr double least_enhancement = 0.45;
/// The same over the median voxel's, which is noise.
constexpr double beyond_noise = 4;
/// Of the mask.
constexpr double least_enhanced_share = 0.025;

/// Each voxel becomes the first, by `before`, of those in a box of that radius.
template <class Before>
void spread_extremes(std::vector<float>& voxels, const Grid& grid, Before before,
                     const support::Workers& workers) {
  const std::size_t plane = grid.size[0] * grid.size[1];
  for (std::size_t a = 0, stride = 1; a < 3; stride *= grid.size[a++]) {
    const auto reach = static_cast<std::size_t>(std::lround(thin_radius_mm / grid.spacing_mm[a]));
    const std::vector<float> from = voxels;
    workers.for_each(grid.size[2], [&](std::size_t z) {
      for (std::size_t i = z * plane; i < (z + 1) * plane; ++i) {
        const std::size_t at = i / stride % grid.size[a];
        const std::size_t last = i + std::min(reach, grid.size[a] - 1 - at) * stride;
        for (std::size_t next = i - std::min(reach, at) * stride; next <= last; next += stride)
          voxels[i] = std::min(voxels[i], from[next], before);
      }
    });
  }
}

}  // namespace

bool extract_past_enhancement(const ImageView& head, BrainMask& mask, const support::Workers& workers) {
  const float air = limits_of(head).low;
  std::vector<float> plain(head.grid.voxels());
  head.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + plain.size(), plain.begin(),
                   [air](float value) { return std::isfinite(value) ? value : air; });
  });
  std::vector<float> opened = plain;
  spread_extremes(opened, head.grid, std::less(), workers);
  spread_extremes(opened, head.grid, std::greater(), workers);

  double sum = 0;
  std::vector<float> rises;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (mask.voxels[i] == 0) continue;
    sum += plain[i] - air;
    rises.push_back(plain[i] - opened[i]);
  }
  const auto inside = static_cast<double>(rises.size());
  const double least =
      std::max(least_enhancement * sum / inside, beyond_noise * image::quantile(std::move(rises), 0.5));
  std::vector<std::size_t> enhanced;
  double enhanced_inside = 0;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (plain[i] - opened[i] <= least) continue;
    plain[i] = opened[i];
    enhanced.push_back(i);
    enhanced_inside += mask.voxels[i];
  }
  if (enhanced_inside < least_enhanced_share * inside) return false;
  BrainMask again = extraction::mask_for({plain.data(), head.grid}, MaskMode::brain, Contrast::t1, workers);
  if (!again.extracted) return false;
  // They would count as white matter.
  for (const std::size_t i : enhanced) again.voxels[i] = 0;
  // Its note says that the brain was extracted unasked.
  std::ranges::copy_if(mask.notices, std::back_inserter(again.notices),
                       [](const Notice& notice) { return notice.level == Notice::Level::note; });
  again.notices.push_back({"enhancement_removed",
                           "The image seems to be taken after gadolinium, so its bright vessels and dura "
                           "were left out of the mask.",
                           Notice::Level::note});
  mask = std::move(again);
  return true;
}

}  // namespace mixel::pipeline
