#pragma once

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "mixel/anatomy.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {

/// Three floats for each voxel of a grid in the atlas's world: the way to the same place in the subject, in
/// mm.
DeviceImage shifts_to_subject(Queue& queue, const registration::Deformation& deformation, const Grid& grid);

struct WarpedVoxel {
  std::array<std::uint32_t, 3> sums;
  /// The subject's volume for each of the atlas's.
  float shrinkage;

  float fraction(int tissue) const {
    return static_cast<float>(sums[tissue]) * (1 / (WHOLE_CORNER * WHOLE_SHARE));
  }
};

/// Three packed fractions at those places, as WarpedVoxels. The shifts' grid has cubic voxels along the
/// world's axes.
DeviceImage warp_fractions(Queue& queue, const ops::Strips& strips, const DeviceImage& fractions,
                           const DeviceImage& shifts);

/// `thickness` is empty, or PooledColumns::maps.
StandardSpace standard_space(Queue& queue, const Atlas& atlas, const registration::Deformation& deformation,
                             const engine::Fitted& fitted, const DeviceImage& thickness);

}  // namespace mixel::stages
