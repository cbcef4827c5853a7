#include "pipeline/bright_lesions.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/clusters.hpp"
#include "pipeline/neighbourhood.hpp"

namespace mixel::pipeline {
namespace {

/// How far a voxel must stand out, as a share of the brightness of the white matter around it. Doubt is 0
/// deep in white matter and 2 in the cortex.
struct Threshold {
  float plain;
  float per_doubt;

  float at(float doubt) const { return plain + per_doubt * doubt; }
};

// These were chosen on five patients from two scanners. Moving one by a tenth costs under 0.01 in Dice.

/// A seed is a core that is bright by itself, or a spot that is brighter than all of its shell.
constexpr Threshold bright_core{0.27F, 0.35F};
constexpr Threshold bright_spot{0.07F, 0.15F};
/// A lesion ends below this, and sooner the farther its seed is, so that it does not run along a ventricle.
constexpr Threshold bright_edge{0.1F, 0.11F};
constexpr float bright_edge_per_mm = 0.01F;
/// At the edge, a voxel counts for less by this share of the brightest line through it. That takes off the
/// halo of a bright lesion, and the thin lining of the ventricles.
constexpr float line_share = 0.6F;
/// And for more by this if it is as dark as GM in the T1.
constexpr float worth_of_darkness = 0.2F;
/// Of a lesion's usual edge, from 0 for WM to 1 for GM. It stands in without a T1.
constexpr float usual_darkness = 0.3F;
/// Normal white matter stays below this.
constexpr float abnormal = 0.08F;
/// The cortex stays within this of its mean.
constexpr float cortex_spread = 0.2F;
/// Of GM over WM. A sequence with more contrast has as much more in its lesions.
constexpr float usual_contrast = 0.22F;
constexpr double least_bright_mm3 = 3;

/// The mean of normal white matter within about 15 mm, in coarse cells. It differs from lobe to lobe by more
/// than a faint lesion does, and the bias field is too stiff to follow that.
image::Volume white_level(const LesionSite& site, const Flair& flair, const image::Volume& shades) {
  constexpr double cell_mm = 12;
  constexpr double blur_mm = 10;
  constexpr int blurs = 3;
  constexpr float pure_shade = 1.7F;
  constexpr float likely = 0.4F;
  constexpr float brightest = 1.2F;
  // The weight of the whole brain's mean, which decides where there is no white matter.
  constexpr float least_share = 1e-3F;
  const auto normal = site.map_of<std::uint8_t>([&](std::size_t index, Expectation expected) {
    return expected.lesion > likely && shades.values[index] > pure_shade &&
           flair.image.values[index] < brightest * flair.wm;
  });
  const auto excess = site.map_of<float>([&](std::size_t index, Expectation /*expected*/) {
    return static_cast<float>(normal[index]) * (flair.image.values[index] - flair.wm);
  });
  image::Volume level = image::shrink({excess.data(), site.grid()}, cell_mm, site.workers());
  image::Volume shares = image::shrink({normal.data(), site.grid()}, cell_mm, site.workers());
  for (int k = 0; k < blurs; ++k) {
    level = smoothed(level, blur_mm, site.workers());
    shares = smoothed(shares, blur_mm, site.workers());
  }
  for (std::size_t i = 0; i < level.values.size(); ++i)
    level.values[i] = flair.wm + level.values[i] / (shares.values[i] + least_share);
  return level;
}

/// 0 in normal white matter.
image::Volume brightness_of(const LesionSite& site, Flair flair, const image::Volume& shades, float gain) {
  const image::Volume level = white_level(site, flair, shades);
  const image::Trilinear cells(level.grid);
  const image::PointMap to_cell(image::voxel_to_world(level.grid).inverse() *
                                image::voxel_to_world(site.grid()));
  const auto& size = site.grid().size;
  site.workers().for_each(size[2], [&](std::size_t z) {
    float* value = &flair.image.values[z * size[0] * size[1]];
    for (std::size_t y = 0; y < size[1]; ++y) {
      for (std::size_t x = 0; x < size[0]; ++x, ++value) {
        const image::Point voxel(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0);
        *value = gain * ((*value > 0 ? *value / cells.read(level.values.data(), to_cell(voxel)) : 0) - 1);
      }
    }
  });
  return smoothed(flair.image, lesion_smoothing_mm, site.workers());
}

}  // namespace

BrightVoxels bright_lesions(const LesionSite& site, Flair flair, const image::Volume& shades, bool from_t1) {
  const float contrast = flair.gm / flair.wm - 1;
  const float gain = usual_contrast / std::max(contrast, usual_contrast);
  const std::vector<float> brightness = brightness_of(site, std::move(flair), shades, gain).values;
  const auto cortex = site.map_of<std::uint8_t>([&](std::size_t index, Expectation expected) {
    return expected.near_cortex && shades.values[index] < least_white_shade &&
           brightness[index] < gain * contrast + cortex_spread;
  });
  const Shell shell(site.grid(), lesion_shell_mm);
  const auto doubt = [&](std::size_t index, Expectation expected) {
    return 1 - expected.lesion + shell.read(cortex, index).mean();
  };
  const auto is_seed = [&](std::size_t index, Expectation expected) {
    const float own = brightness[index];
    // Without the shell, for speed.
    if (own < std::max(abnormal, bright_spot.at(1 - expected.lesion))) return false;
    const float here = doubt(index, expected);
    return own > bright_core.at(here) ||
           own - shell.read(brightness, index).maxCoeff() > bright_spot.at(here);
  };
  const auto reach_mm = [&](std::size_t index) {
    const std::optional<Expectation> expected = site.at(index);
    if (!expected || brightness[index] < abnormal) return 0.0F;
    const Shell::Values around = shell.read(brightness, index);
    const float line = (around + around.reverse()).maxCoeff() / 2;
    const float darkness = from_t1 ? std::max(2 - shades.values[index], 0.0F) : usual_darkness;
    const float evidence = brightness[index] - line_share * line + worth_of_darkness * darkness;
    return (evidence - bright_edge.at(doubt(index, *expected))) / bright_edge_per_mm;
  };
  return {
      without_specks(grown_from(site.where(is_seed), site.grid(), reach_mm), site.grid(), least_bright_mm3),
      site.where([&](std::size_t index, Expectation expected) {
        return !expected.near_cortex && brightness[index] > bright_edge.at(1 - expected.lesion);
      })};
}

}  // namespace mixel::pipeline
