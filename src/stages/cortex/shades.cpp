#include "stages/cortex/shades.hpp"

#include <algorithm>
#include <cmath>

#include "ops/blur.hpp"
#include "ops/fill.hpp"
#include "stages/fit/appearance.hpp"

namespace mixel::stages {
namespace {

/// The EM's filter copes with up to this much noise over the contrast. Beyond it, specks in the cortex would
/// pass for white matter or CSF, so each further unit adds this variance of blur, in voxels².
constexpr double filtered_noise = 0.1;
constexpr double blur_for_noise = 1.3;

}  // namespace

double noise_over_contrast(const model::EmOutcome& outcome, int channel) {
  const std::vector<model::Tissue>& tissues = outcome.fit.tissues;
  return outcome.noise[channel] / std::abs(tissues[2].mean[channel] - tissues[1].mean[channel]);
}

DeviceImage cortex_shades(Queue& queue, const engine::Fitted& fitted, std::optional<int> t1) {
  const auto& [brain, maps, outcome] = fitted;
  DeviceImage shades = ops::zeros(queue, box_of(*brain.layout));
  if (!t1) {
    paint(queue, brain, outcome.fit, {.paint = shared::PAINT_FRACTIONS, .fractions = maps.fractions}, shades);
    return shades;
  }
  engine::Brain filtered = brain;
  filtered.intensities = maps.filtered;
  std::ranges::fill(filtered.scales, model::IntensityScale());
  paint(queue, filtered, outcome.fit, {shared::PAINT_SHADES, *t1}, shades);
  // The bound keeps an image with no contrast at all from being blurred for ever.
  const double variance =
      blur_for_noise * std::clamp(noise_over_contrast(outcome, *t1) - filtered_noise, 0.0, 0.35);
  const auto& [x, y, z] = shades.grid.spacing_mm;
  return ops::blur_by(queue, shades, {variance * x * x, variance * y * y, variance * z * z});
}

}  // namespace mixel::stages
