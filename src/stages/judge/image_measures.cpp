#include "stages/judge/image_measures.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "stages/judge/voxels.hpp"

namespace mixel::judge {
namespace {

using image::quantile;

/// This is far quicker than the standard hash. Adding 0 makes the two zeros one.
struct BitsOfFloat {
  std::size_t operator()(float value) const { return std::bit_cast<std::uint32_t>(value + 0.0F); }
};

/// The standard deviation, if they were normal.
double spread(const std::vector<float>& values) {
  return values.size() < fewest ? NAN : (quantile(values, 0.84) - quantile(values, 0.16)) / 2;
}

/// Resampling and levelling would make new grey levels, so these come from the image as it was given.
std::vector<float> stored_values(const Samples& samples, const Channel& channel) {
  const ImageView original = channel.original.view();
  const bool is_as_fitted = channel.original.storage == channel.fitted.storage;
  const image::PointMap to_original(image::voxel_map(samples.grid, original.grid));
  std::vector<float> values;
  values.reserve(samples.all.size());
  for (const Sample& sample : samples.all) {
    const float value =
        is_as_fitted ? sample.raw : value_at(original, nearest(to_original(image::point_of(sample.voxel))));
    if (!std::isnan(value)) values.push_back(value);
  }
  return values;
}

/// The corrected intensities of WM, in cubes of 24 mm. The fit would leave out the WM that an artefact has
/// darkened, so the labeller chooses it where it has an opinion.
std::vector<std::vector<float>> white_matter_by_cube(const Examination& examination, const Samples& samples) {
  constexpr int side = 16;
  constexpr float surely = 0.9F;
  constexpr float mostly_white = 1.7F;
  constexpr std::size_t fewest_in_cube = 12;
  const std::optional<Opinion>& opinion = examination.opinion;
  const image::PointMap to_cell(image::voxel_map(samples.grid, opinion ? opinion->grid() : samples.grid));
  std::vector<std::vector<float>> cubes(std::size_t{side} * side * side);
  for (const Sample& sample : samples.all) {
    if (is_lesion(sample)) continue;
    const bool is_white =
        opinion ? sample.atlas_tissue > mostly_white &&
                      opinion->at(to_cell(image::point_of(sample.voxel)))[Opinion::white] > surely
                : (sample.flags & SAMPLE_DEEP_WHITE) != 0;
    if (!is_white) continue;
    std::size_t cube = 0;
    for (int a = 0; a < 3; ++a) cube = cube * side + sample.voxel[a] / (6 * samples.cell[a]) % side;
    cubes[cube].push_back(static_cast<float>(samples.corrected(sample)));
  }
  std::erase_if(cubes, [](const std::vector<float>& values) { return values.size() < fewest_in_cube; });
  return cubes;
}

/// Strong stripes leave too little sure WM to fill the cubes, so this takes it from all over the brain.
std::vector<float> deepest_white_matter(const Samples& samples) {
  constexpr float purely_white = 1.9F;
  std::vector<float> values;
  for (const Sample& sample : samples.all) {
    const bool is_deep =
        samples.has_atlas ? sample.atlas_tissue > purely_white : (sample.flags & SAMPLE_DEEP_WHITE) != 0;
    if (is_deep && !is_lesion(sample)) values.push_back(static_cast<float>(samples.corrected(sample)));
  }
  return values;
}

/// The mean of the 27 voxels around one, in which little noise is left. It is NaN at the edge of the view,
/// and beside a voxel above `ceiling`.
float mean_around(const ImageView& image, const Voxel& voxel, double ceiling) {
  float sum = 0;
  for (int k = 0; k < 27 && !std::isnan(sum); ++k) {
    const float value =
        value_at(image, {voxel[0] + k % 3 - 1, voxel[1] + k / 3 % 3 - 1, voxel[2] + k / 9 - 1});
    sum += value > ceiling ? NAN : value;
  }
  return sum / 27;
}

/// The image's curvature over 3 mm, over that over 1 mm, along its sharpest axis. It runs from 1 for pure
/// noise to 9 for a very smooth image, whatever the contrast and the shading.
double smoothness_of(const Samples& samples, const ImageView& original) {
  constexpr std::size_t stride = 11;
  constexpr double coarsest_mm = 1.6;
  const image::PointMap to_original(image::voxel_map(samples.grid, original.grid));
  double least = NAN;
  for (int a = 0; a < 3; ++a) {
    const double mm = original.grid.spacing_mm[a];
    if (mm > coarsest_mm) continue;
    const int step = static_cast<int>(std::clamp(std::round(1 / mm), 1.0, 100.0));
    std::vector<float> fine;
    std::vector<float> coarse;
    for (std::size_t i = 0; i < samples.all.size(); i += stride) {
      const Voxel middle = nearest(to_original(image::point_of(samples.all[i].voxel)));
      const auto at = [&](int steps) {
        Voxel voxel = middle;
        voxel[a] += steps * step;
        return value_at(original, voxel);
      };
      const float near = at(-1) + at(1) - 2 * at(0);
      const float far = at(-3) + at(3) - 2 * at(0);
      if (!std::isfinite(near + far)) continue;
      fine.push_back(std::abs(near));
      coarse.push_back(std::abs(far));
    }
    if (fine.size() >= fewest) least = std::fmin(least, quantile(coarse, 0.6) / quantile(fine, 0.6));
  }
  return least;
}

}  // namespace

Measures measure_storage(const Examination& examination, std::size_t channel) {
  constexpr std::size_t plenty = 256;
  Measures measures{{"voxel_mm", {examination.slice_mm(channel)}}};
  const std::vector<float> values =
      stored_values(*examination.samples[channel], examination.evidence.channels[channel]);
  if (values.size() < fewest) return measures;
  std::unordered_set<float, BitsOfFloat> levels(4 * plenty);
  for (std::size_t i = 0; i < values.size() && levels.size() < plenty; ++i) levels.insert(values[i]);
  if (values.size() > plenty) measures["grey_levels"] = {static_cast<double>(levels.size())};
  // A few stray voxels may lie above the ceiling.
  const float ceiling = quantile(values, 0.998);
  measures["saturated"] = {double(std::ranges::count(values, ceiling)) / double(values.size())};
  return measures;
}

Measures measure_clarity(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  Measures measures{
      {"noise", {samples.noise / samples.range}},
      {"smoothness", {smoothness_of(samples, examination.evidence.channels[channel].original.view())}}};
  if (channel > 0) {
    const auto white = [](const Samples& some) {
      return double(std::ranges::count(some.all, wm, &Sample::label));
    };
    measures["unseen_wm"] = {1 - white(samples) / white(*examination.samples[0])};
  }
  std::vector<float> slopes;
  for (const Sample& sample : samples.all) {
    if (std::isfinite(sample.slope) && !is_lesion(sample)) slopes.push_back(sample.slope);
  }
  if (slopes.size() >= fewest && examination.evidence.result.contrasts[channel] == Contrast::t1) {
    const double voxel_mm = std::max(std::ranges::min(samples.grid.spacing_mm), 1.0);
    measures["blur_mm"] = {std::max(1 / quantile(slopes, 0.5) - voxel_mm, 0.0)};
  }
  return measures;
}

Measures measure_evenness(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  constexpr std::size_t fewest_cubes = 8;
  const auto ripple_of = [&](const std::vector<float>& values) {
    // White noise averages out of the volumes, and has its own measure.
    const double variance = std::pow(spread(values), 2) - std::pow(samples.noise, 2);
    return Measure{std::sqrt(std::max(variance, 0.0)) / samples.range};
  };
  std::vector<float> levels;
  std::vector<float> residuals;
  for (const std::vector<float>& cube : white_matter_by_cube(examination, samples)) {
    levels.push_back(quantile(cube, 0.5));
    for (const float value : cube) residuals.push_back(value - levels.back());
  }
  if (levels.size() < fewest_cubes) return {{"ripple", ripple_of(deepest_white_matter(samples))}};
  const auto all_levels = Eigen::ArrayXf::Map(levels.data(), std::ssize(levels));
  return {{"ripple", ripple_of(residuals)},
          {"shading", {std::sqrt((all_levels - all_levels.mean()).square().mean()) / samples.range}}};
}

Measures measure_air(const Examination& examination, std::size_t channel) {
  const Samples& samples = *examination.samples[channel];
  const ImageView image = examination.evidence.channels[channel].original.view();
  const image::PointMap to_voxel(examination.atlas_to(image.grid));
  const image::Vector centre(0, -18, 5);
  const image::Vector clear_of_scalp(100, 120, 110);
  const Grid places = registration::lattice({-120, -160, 10}, {120, 130, 130}, 12);
  const auto [darkest, brightest] = std::ranges::minmax(samples.means);
  // No ghost is brighter than this, but a marker or a damaged slice beyond the head may be.
  const double ceiling = brightest + 2 * samples.range;
  std::vector<float> air;
  image::for_each_voxel(places, [&](std::size_t /*index*/, const image::Vector& place) {
    const double squared = (place - centre).cwiseQuotient(clear_of_scalp).squaredNorm();
    if (squared < 1 || squared > 1.2 * 1.2 || place.z() < 10) return;
    const float value = mean_around(image, nearest(to_voxel(image::point_of(place))), ceiling);
    if (std::isfinite(value)) air.push_back(value);
  });
  // The air of a ratio image, such as MP2RAGE, is brighter than its CSF, and says nothing.
  if (air.size() < fewest || quantile(air, 0.5) > darkest + 0.1 * samples.range) return {};
  return {{"ghosts", {(quantile(air, 0.9) - quantile(air, 0.1)) / (brightest - quantile(air, 0.1))}}};
}

}  // namespace mixel::judge
