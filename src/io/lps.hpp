#pragma once

#include <array>

#include "image/affine.hpp"

// DICOM's and ITK's coordinates, whose x and y point left and to the back.
namespace mixel::io {

inline image::Vector vector_of(const std::array<double, 3>& values) { return image::Vector(values.data()); }

/// From the three voxel steps and the place of the first voxel.
inline Orientation from_lps(const std::array<std::array<double, 3>, 4>& columns) {
  Orientation orientation{};
  for (std::size_t c = 0; c < columns.size(); ++c) {
    orientation[0][c] = 0 - columns[c][0];
    orientation[1][c] = 0 - columns[c][1];
    orientation[2][c] = columns[c][2];
  }
  return orientation;
}

}  // namespace mixel::io
