#pragma once

#include <array>
#include <cstdlib>
#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"
#include "model/mixture.hpp"
#include "model/sums.hpp"

namespace mixel::model {

/// A weight for each kind of neighbour in the 3x3x3 window, indexed by neighbour_kind().
using NeighbourWeights = std::array<double, 8>;

inline int neighbour_kind(int dx, int dy, int dz) {
  return std::abs(dx) + 2 * std::abs(dy) + 4 * std::abs(dz);
}

/// For the pass that measures each voxel's curvature and the image's noise.
struct NoiseProbe {
  /// Of the face neighbours, whose mean difference from the voxel is its curvature.
  NeighbourWeights face_weights{};
  /// 1 for each axis that is long enough to take differences along, else 0.
  std::array<int, 3> reach{};
  /// 1 / the squared gradient past which a window counts as an edge.
  PerChannel edge_sensitivity{};
};

/// For the pass that averages each voxel with those of its 26 neighbours that resemble it.
struct NoiseFilter {
  NeighbourWeights weights{};
  /// 1 / the squared difference at which a neighbour's weight reaches 0.
  PerChannel sensitivity{};
};

NoiseProbe noise_probe(const Brain& brain);

/// The standard deviation of each channel's noise, from the sums of a NoiseProbe: quantity 2c is channel c's
/// weight, and 2c + 1 its weighted squared response.
PerChannel noise_of(const Sums& sums, const Brain& brain);

/// The noise as a share of the smallest contrast between tissues that border each other.
double noise_over_contrast(const PerChannel& noise, const std::vector<Tissue>& tissues, int channels);

NoiseFilter noise_filter(const Brain& brain, const PerChannel& noise, double noisiness);

/// The MRF weight that suits this noise and voxel size.
double automatic_smoothing(const Grid& grid, double noisiness);

/// Falling as 1 / distance, and as heavy in all as the six faces would be with the nearest at 1.
NeighbourWeights mrf_weights(const Grid& grid, int neighbours);

}  // namespace mixel::model
