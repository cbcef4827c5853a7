#pragma once

#include "atlas/atlas.hpp"
#include "stages/cortex/box.hpp"

namespace mixel::stages {

/// Bytes on a grid in the atlas's world, which are 1 in its cortex. That is the same for every subject.
DeviceImage atlas_cortex(const Atlas& atlas, const Grid& grid);

/// For each voxel of `in_cortex`, the mean thickness around it in its own hemisphere, in mm. No registration
/// lays one person's folds exactly on the atlas's, so this fills the gaps. `warped` is PooledColumns::maps
/// after warp_fractions().
DeviceImage pool_in_atlas(Queue& queue, const DeviceImage& warped, const DeviceImage& in_cortex);

}  // namespace mixel::stages
