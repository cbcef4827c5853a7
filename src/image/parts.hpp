#pragma once

#include <cstdint>
#include <vector>

#include "mixel/image.hpp"

// Connected parts of a mask of 0 and 1. Voxels are connected through their faces.
namespace mixel::image {

/// Of equally large parts, it keeps the one that begins first.
void keep_largest_part(std::vector<std::uint8_t>& mask, const Grid& grid);

/// Sets the parts of the background that touch no face of the grid.
void fill_holes(std::vector<std::uint8_t>& mask, const Grid& grid);

}  // namespace mixel::image
