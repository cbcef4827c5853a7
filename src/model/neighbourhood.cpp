#include "model/neighbourhood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace mixel::model {
namespace {

double neighbour_distance(const Grid& grid, unsigned kind) {
  double squared = 0;
  for (int a = 0; a < 3; ++a) squared += (kind >> a & 1) * square(grid.spacing_mm[a]);
  return std::sqrt(squared);
}

/// Relative to the nearest neighbour, for those that differ along at most `axes` axes.
NeighbourWeights inverse_distances(const Grid& grid, int axes) {
  NeighbourWeights weights{};
  for (unsigned kind = 1; kind < weights.size(); ++kind) {
    if (std::popcount(kind) <= axes)
      weights[kind] = std::ranges::min(grid.spacing_mm) / neighbour_distance(grid, kind);
  }
  return weights;
}

double total_weight(const NeighbourWeights& weights) {
  double total = 0;
  for (unsigned kind = 1; kind < weights.size(); ++kind) total += weights[kind] * (1 << std::popcount(kind));
  return total;
}

/// Smaller voxels are more like their neighbours. Bounded, as an animal's brain or a phantom has its own
/// scale.
double voxels_per_mm(const Grid& grid) { return std::clamp(1 / std::ranges::min(grid.spacing_mm), 0.5, 2.0); }

}  // namespace

NoiseProbe noise_probe(const Brain& brain) {
  constexpr double edge_gradient_over_spread = 0.12;
  NoiseProbe probe;
  probe.face_weights = inverse_distances(brain.layout->grid, 1);
  for (double& weight : probe.face_weights) weight *= weight;
  const double total = total_weight(probe.face_weights);
  for (double& weight : probe.face_weights) weight /= total;
  for (int a = 0; a < 3; ++a) probe.reach[a] = brain.layout->axes[a].size >= 3 ? 1 : 0;
  for (int c = 0; c < brain.channels(); ++c) {
    probe.edge_sensitivity[c] = 1 / square(edge_gradient_over_spread * brain.scales[c].spread);
  }
  return probe;
}

PerChannel noise_of(const Sums& sums, const Brain& brain) {
  PerChannel noise{};
  for (int c = 0; c < brain.channels(); ++c) {
    const double variance = sums.of(2 * c + 1) / (sums.of(2 * c) + 1e-9);
    noise[c] = std::max(std::sqrt(variance), 1e-4 * brain.scales[c].spread);
  }
  return noise;
}

double noise_over_contrast(const PerChannel& noise, const std::vector<Tissue>& tissues, int channels) {
  constexpr double noisiest = 0.5;
  double least_squared = std::numeric_limits<double>::max();
  for (std::size_t k = 1; k < tissues.size(); ++k) {
    double squared = 0;
    for (int c = 0; c < channels; ++c)
      squared += square((tissues[k].mean[c] - tissues[k - 1].mean[c]) / noise[c]);
    least_squared = std::min(least_squared, squared);
  }
  return 1 / std::max(std::sqrt(least_squared), 1 / noisiest);
}

NoiseFilter noise_filter(const Brain& brain, const PerChannel& noise, double noisiness) {
  constexpr double cutoff_in_noise_variances = 20;
  const Grid& grid = brain.layout->grid;
  NoiseFilter filter{inverse_distances(grid, 3)};
  for (double& weight : filter.weights) weight *= 0.9 * std::sqrt(noisiness) * voxels_per_mm(grid);
  // A muted channel is given as infinitely noisy.
  const auto heard = static_cast<int>(brain.channels() - std::ranges::count(noise, INFINITY));
  for (int c = 0; c < brain.channels(); ++c) {
    filter.sensitivity[c] = 1 / (cutoff_in_noise_variances * heard * square(noise[c]));
  }
  return filter;
}

double automatic_smoothing(const Grid& grid, double noisiness) {
  return (0.4 + 2 * noisiness) * voxels_per_mm(grid);
}

NeighbourWeights mrf_weights(const Grid& grid, int neighbours) {
  NeighbourWeights weights = inverse_distances(grid, neighbours == 6 ? 1 : neighbours == 18 ? 2 : 3);
  const double scale = total_weight(inverse_distances(grid, 1)) / total_weight(weights);
  for (double& weight : weights) weight *= scale;
  return weights;
}

}  // namespace mixel::model
