#include "report/intensities.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "report/run.hpp"

namespace mixel::report {
namespace {

constexpr double wanted_voxels = 100'000;

/// A few thousand of the values, in order.
std::vector<float> sorted_few(const std::vector<float>& values) {
  std::vector<float> few;
  for (std::size_t i = 0; i < values.size(); i += values.size() / 3000 + 1) few.push_back(values[i]);
  std::ranges::sort(few);
  return few;
}

/// The usual distance between neighbouring grey levels.
double grey_level_step(const std::vector<float>& values) {
  std::vector<float> levels = sorted_few(values);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  // So few levels are the tissues themselves, as in a drawn phantom.
  constexpr std::size_t fewest_levels = 16;
  if (levels.size() < fewest_levels) return 0;
  std::adjacent_difference(levels.begin(), levels.end(), levels.begin());
  std::sort(levels.begin() + 1, levels.end());
  return levels[levels.size() / 2];
}

}  // namespace

IntensitySample sample_intensities(const Input& input, const Result& result, std::size_t channel) {
  const auto& size = result.grid.size;
  const double brain_voxels = brain_volume_ml(result) / result.grid.voxel_ml();
  auto row_step = static_cast<std::size_t>(std::max(1.0, brain_voxels / wanted_voxels));
  // Otherwise every slice would give the same rows.
  while (std::gcd(row_step, size[1]) != 1) ++row_step;

  IntensitySample sample;
  std::vector<float> bias(size[0], 1);
  for (std::size_t first = 0; first < result.labels.size(); first += row_step * size[0]) {
    const std::uint8_t* labels = &result.labels[first];
    if (std::all_of(labels, labels + size[0], [](std::uint8_t label) { return label == 0; })) continue;
    if (channel < result.bias.size()) result.bias[channel].read(first, bias.size(), bias.data());
    input.channels[channel].visit([&](const auto* voxels) {
      for (std::size_t x = 0; x < bias.size(); ++x) {
        const auto value = static_cast<float>(voxels[first + x]);
        if (labels[x] == 0 || !std::isfinite(value)) continue;
        sample.observed.push_back(value);
        sample.bias.push_back(bias[x]);
        sample.labels.push_back(labels[x]);
      }
    });
  }
  return sample;
}

Range central_range(const std::vector<float>& values, double tail) {
  const std::vector<float> few = sorted_few(values);
  if (few.empty()) return {};
  const auto skipped = static_cast<std::size_t>(tail * few.size());
  return {few[skipped], few[few.size() - 1 - skipped]};
}

Histogram class_histogram(const IntensitySample& sample, std::size_t classes, int bins) {
  // Each grey level is spread over its own width, or bins that hold two levels would tower over the rest.
  const double step = grey_level_step(sample.observed);
  std::vector<float> corrected(sample.observed.size());
  double dither = 0;
  for (std::size_t i = 0; i < corrected.size(); ++i) {
    dither += std::numbers::phi - (dither + std::numbers::phi >= 1.5 ? 2 : 1);
    corrected[i] = static_cast<float>((sample.observed[i] + step * dither) / sample.bias[i]);
  }
  const auto [low, high] = central_range(corrected, 0.003);
  const double margin = 0.08 * (high - low);
  Histogram histogram{{low - margin, high + margin}, {classes, std::vector<double>(bins)}};
  const double bins_per_unit = bins / (histogram.range.high - histogram.range.low);
  for (std::size_t i = 0; i < corrected.size(); ++i) {
    const double bin = (corrected[i] - histogram.range.low) * bins_per_unit;
    if (bin >= 0 && bin < bins) {
      histogram.percent.at(sample.labels[i] - 1)[static_cast<std::size_t>(bin)] += 100.0 / corrected.size();
    }
  }
  return histogram;
}

}  // namespace mixel::report
