#pragma once

#include "stages/cortex/parcels.hpp"

namespace mixel::stages {

/// The thickness of the column through each voxel in the cortex's middle layer, as uint16 in
/// THICKNESS_PER_MM. Other voxels are 0.
DeviceImage measure_columns(Queue& queue, const CortexBox& box, const Cortex& cortex);

struct PooledColumns {
  /// Packed uint16: the thickness at each voxel of cortex. For warp_fractions(), two more maps may follow:
  /// its weight, and zeros.
  DeviceImage maps;
  /// For download_totals(): [the columns' sum, their count][region][side].
  DeviceImage totals;
};

/// `words` is Named::cortex, after vote_parcels().
PooledColumns pool_columns(Queue& queue, const CortexBox& box, const Cortex& cortex,
                           const DeviceImage& columns, const DeviceImage& words, bool for_warping);

}  // namespace mixel::stages
