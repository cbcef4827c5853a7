#pragma once

#include <cstdint>
#include <vector>

#include "image/volume.hpp"

namespace mixel::image {

/// 1 at the voxels of `grid` where the trilinear field is above the level, and 0 elsewhere. Beyond the
/// field's own view it is 0. It is quick for a smooth field whose cells are larger than the voxels.
std::vector<std::uint8_t> voxels_above(const Volume& field, float level, const Grid& grid,
                                       const support::Workers& workers);

}  // namespace mixel::image
