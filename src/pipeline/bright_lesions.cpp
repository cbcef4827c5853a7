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

// These were chosen on five patients from two scanners.

/// A seed is a core that is bright by itself, or a spot that is brighter than all of its shell.
constexpr Threshold bright_core{0.29F, 0.35F};
constexpr Threshold bright_spot{0.07F, 0.15F};
/// A lesion ends below this, and sooner the farther its seed is, so that it does not run along a ventricle.
constexpr Threshold bright_edge{0.115F, 0.11F};
constexpr float bright_edge_per_mm = 0.01F;
/// At the edge, a voxel counts for less by this share of the brightest line through it. That takes off the
/// halo of a bright lesion, and the thin lining of the ventricles.
constexpr float line_share = 0.6F;
/// And for more by this if it is as dark as GM in the T1.
constexpr float worth_of_darkness = 0.2F;
/// Of a lesion's usual edge, from 0 for WM to 1 for GM. It stands in without a T1.
constexpr float usual_darkness = 0.4F;
/// Normal white matter stays below this.
constexpr float abnormal = 0.08F;
/// The cortex stays within this of its mean.
constexpr float cortex_spread = 0.2F;
/// Of GM over WM. A sequence with more contrast has as much more in its lesions.
constexpr float usual_contrast = 0.26F;
constexpr double least_bright_mm3 = 3;

/// Over that of the normal white matter around, less 1. That differs from lobe to lobe by more than a faint
/// lesion does, and the bias field is too stiff to follow.
std::vector<float> brightness_of(const LesionSite& site, Flair flair, const image::Volume& shades,
                                 float gain) {
  constexpr float pure_shade = 1.7F;
  constexpr float likely = 0.4F;
  constexpr float brightest = 1.2F;
  const auto normal = site.map_of([&](std::size_t index, Expectation expected) {
    return (expected.lesion > likely) & (shades.values[index] > pure_shade) &
           (flair.image.values[index] < brightest * flair.wm);
  });
  divide_by_local_mean(flair.image, normal, flair.wm, site.workers());
  std::vector<float> brightness = smoothed(flair.image, lesion_smoothing_mm, site.workers()).values;
  for (float& value : brightness) value = gain * (value - 1);
  return brightness;
}

}  // namespace

BrightVoxels bright_lesions(const LesionSite& site, Flair flair, const image::Volume& shades, bool from_t1) {
  const float contrast = flair.gm / flair.wm - 1;
  const float gain = usual_contrast / std::max(contrast, usual_contrast);
  const std::vector<float> brightness = brightness_of(site, std::move(flair), shades, gain);
  const auto cortex = site.map_of([&](std::size_t index, Expectation expected) {
    return expected.near_cortex & (shades.values[index] < least_white_shade) &
           (brightness[index] < gain * contrast + cortex_spread);
  });
  const Shell shell(site.grid(), lesion_shell_mm);
  const auto doubt = [&](std::size_t index, Expectation expected) {
    return 1 - expected.lesion + shell.read(cortex, index).mean();
  };
  const auto is_bright = [&](std::size_t index, Expectation expected) {
    return brightness[index] >= std::max(abnormal, bright_spot.at(1 - expected.lesion));
  };
  const auto is_seed = [&](std::size_t index, Expectation expected) {
    const float own = brightness[index];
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
  const auto is_doubtful = [&](std::size_t index, Expectation expected) {
    return brightness[index] > bright_edge.at(1 - expected.lesion);
  };
  return {without_specks(grown_from(site.where(is_bright, is_seed), site.grid(), reach_mm), site.grid(),
                         least_bright_mm3),
          site.where(is_doubtful,
                     [](std::size_t /*index*/, Expectation expected) { return !expected.near_cortex; })};
}

}  // namespace mixel::pipeline
