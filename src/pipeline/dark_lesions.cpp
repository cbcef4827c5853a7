#include "pipeline/dark_lesions.hpp"

#include <algorithm>

#include "pipeline/clusters.hpp"
#include "pipeline/neighbourhood.hpp"

namespace mixel::pipeline {
namespace {

// Darkness is 0 for WM and 1 for GM. These were chosen on three patients and on healthy brains.

/// A seed is this dark in plain white matter, and darker by each of the following.
constexpr float seed_darkness = 0.58F;
/// Where the atlas expects no lesion.
constexpr float seed_if_unexpected = 0.5F;
/// With nothing but cortex in its shell.
constexpr float seed_if_in_cortex = 1.1F;
/// For each unit of darkness between its two sides. A ventricle's wall is as dark as a lesion, but a slope.
constexpr float seed_per_slope = 0.22F;
/// For each mm of a slice beyond the first. A thick one spreads that wall into a plain.
constexpr float seed_per_slice_mm = 0.03F;
/// In a T2 or a PD, a fifth of CSF is enough to make white matter look grey.
constexpr float seed_without_t1 = 0.12F;
/// No seed lies beside a shade below this. The tip of a ventricle's horn is no slope.
constexpr float fluid_shade = 0.2F;

/// The same for the edge, where a lesion ends.
constexpr float edge_darkness = 0.25F;
constexpr float edge_if_unexpected = 0.3F;
constexpr float edge_if_in_cortex = 0.4F;
/// If it is as dark as CSF.
constexpr float edge_if_fluid = 0.5F;
/// For each mm from its seed.
constexpr float edge_darkness_per_mm = 0.03F;
/// The least that the atlas must expect one, deep in the brain and near the cortex.
constexpr float least_expected = 0.02F;
constexpr float least_expected_near_cortex = 0.5F;

constexpr double slope_mm = 1.5;
constexpr double least_dark_mm3 = 12;

}  // namespace

std::vector<std::size_t> dark_lesions(const LesionSite& site, const image::Volume& shades, bool from_t1) {
  const Smoother smooth(shades, lesion_smoothing_mm);
  // To be darker than GM speaks for CSF no less than for a lesion.
  const auto darkness = [](float shade) { return std::min(2 - shade, 1.0F); };
  const auto cortex = site.map_of([&](std::size_t index, Expectation expected) {
    return expected.near_cortex & (shades.values[index] < least_white_shade);
  });
  const Shell shell(site.grid(), lesion_shell_mm);
  const Shell sides(site.grid(), slope_mm);
  const auto slice_mm = static_cast<float>(std::ranges::max(site.grid().spacing_mm));
  const float seed =
      seed_darkness + seed_per_slice_mm * std::max(slice_mm - 1, 0.0F) + (from_t1 ? 0 : seed_without_t1);
  const auto least_darkness = [seed](Expectation expected) {
    return seed + seed_if_unexpected * (1 - expected.lesion);
  };
  const auto is_dark = [&](std::size_t index, Expectation expected) {
    return darkness(shades.values[index]) > least_darkness(expected);
  };
  const auto is_seed = [&](std::size_t index, Expectation expected) {
    // The dearer tests come later.
    const float needed = least_darkness(expected) + seed_if_in_cortex * shell.read(cortex, index).mean();
    if (darkness(shades.values[index]) <= needed) return false;
    const float margin = darkness(smooth[index]) - needed;
    if (margin <= 0) return false;
    if (std::min(shades.values[index], sides.read(shades.values, index).minCoeff()) < fluid_shade)
      return false;
    const Shell::Values around = sides.read(smooth, index);
    return margin > seed_per_slope * (around - around.reverse()).maxCoeff();
  };
  const auto reach_mm = [&](std::size_t index) {
    const std::optional<Expectation> expected = site.at(index);
    if (!expected || expected->lesion < (expected->near_cortex ? least_expected_near_cortex : least_expected))
      return 0.0F;
    const float shade = smooth[index];
    const float edge = edge_darkness + edge_if_unexpected * (1 - expected->lesion) +
                       edge_if_in_cortex * shell.read(cortex, index).mean() +
                       edge_if_fluid * std::max(1 - shade, 0.0F);
    return (darkness(shade) - edge) / edge_darkness_per_mm;
  };
  return without_specks(grown_from(site.where(is_dark, is_seed), site.grid(), reach_mm), site.grid(),
                        least_dark_mm3);
}

}  // namespace mixel::pipeline
