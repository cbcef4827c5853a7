#pragma once

#include <cstdint>
#include <vector>

#include "mixel/io/volume.hpp"
#include "mixel/result.hpp"

// The maps that FAST writes and a Result lacks. Classes count from 0.
namespace mixel::fast {

std::vector<std::uint8_t> binary_map(const Result& result, int k);

/// A pure voxel's class, or the code of a mixed voxel's two largest classes; 0 outside the mask.
std::vector<std::uint8_t> mixel_types(const Result& result);

/// Unlike Result::corrected, it times the field gives back the image everywhere. It is 0 where that is not
/// finite.
VoxelMap restored(const io::Volume& image, const VoxelMap& bias);

}  // namespace mixel::fast
