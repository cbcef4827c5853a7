#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/bias_field.hpp"
#include "model/mixture.hpp"
#include "model/neighbourhood.hpp"
#include "model/sums.hpp"

namespace mixel::model {

/// All that one E-step depends on, but for the voxels and the state of their neighbours.
struct Round {
  Mixture mixture;
  /// One a channel.
  std::vector<BiasField> fields;
  NeighbourWeights neighbour_weights{};
  double smoothing = 0;
  /// The share of its last state that a voxel keeps, which stops a strong MRF from oscillating.
  double damping = 0;
  /// A voxel has no say in a tissue's estimate once its neighbours' mean state is 1 / sqrt(this) away from
  /// it.
  double interior = 0;
  /// The exponent of given priors. An atlas's count in full.
  double prior_weight = 0;
  /// A sweep visits one block in so many. The others add nothing, and are left without a state.
  int thinning = 1;
};

inline constexpr std::uint32_t golden_turn = 2654435769U;

/// Multiples of the golden ratio pick blocks evenly, however many a row has.
inline bool is_visited(std::size_t block, int thinning) {
  return std::uint64_t{static_cast<std::uint32_t>(block * golden_turn)} * thinning <= UINT32_MAX;
}

/// Added to each given prior, as a share of their sum, so that it forbids nothing outright.
inline constexpr double prior_floor = 0.01;

/// Shares of a voxel are stored in these units, so that they sum to exactly 1.
inline constexpr int whole_share = WHOLE_SHARE;
inline constexpr int whole_part = WHOLE_PART;

/// The passes over the voxels of one Brain, in the order of their use. The reference defines them, and a
/// device must agree with it.
class VoxelWork {
 public:
  virtual ~VoxelWork() = default;

  virtual Sums probe_noise(const NoiseProbe& probe) = 0;
  virtual void filter_noise(const NoiseFilter& filter) = 0;
  /// The E-step, the MRF update and the sums for the M-step. There is no state before the first sweep, which
  /// must therefore have no smoothing, damping or interior.
  virtual Sums sweep(const Round& round) = 0;
  /// An E-step that makes the maps and leaves the state alone. Its sums are of the unfiltered intensities.
  virtual Sums classify(const Round& round) = 0;

  /// What the passes so far have left for later ones. No sweep may follow in this object.
  virtual std::shared_ptr<const void> saved() const = 0;
  /// Takes the place of the noise's two passes and of the sweeps up to saved(), which was called on work of
  /// the same kind, on the same voxels. What was saved stays as it is.
  virtual void resume(const std::shared_ptr<const void>& saved) = 0;
};

}  // namespace mixel::model
