#pragma once

#include <vector>

#include "image/affine.hpp"
#include "mixel/image.hpp"
#include "support/workers.hpp"

namespace mixel::image {

enum class Interpolation {
  nearest,
  /// Trilinear. Along an axis on which a target voxel spans 1.5 source voxels or more, it is averaged over
  /// the target voxel. Values that are not finite are left out; where they outweigh the rest, it gives NaN.
  linear
};

/// `source` at the voxels of `target`. The source's field of view ends half a voxel beyond its outer voxels'
/// centres, and target voxels whose centre lies beyond it get `outside`. Throws Cancelled.
std::vector<float> resample(const ImageView& source, const Grid& target,
                            const Affine& target_world_to_source_world, Interpolation interpolation,
                            float outside, const support::Workers& workers);

}  // namespace mixel::image
