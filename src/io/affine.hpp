#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "mixel/io/geometry.hpp"

namespace mixel::io {

using Vector = std::array<double, 3>;

inline Vector operator+(const Vector& a, const Vector& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vector operator-(const Vector& a, const Vector& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vector operator*(const Vector& a, double s) { return {a[0] * s, a[1] * s, a[2] * s}; }
inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Vector& a) { return std::sqrt(dot(a, a)); }
inline Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The step along a voxel axis; column 3 is the place of the first voxel.
inline Vector column(const Affine& affine, std::size_t index) {
  return {affine[0][index], affine[1][index], affine[2][index]};
}

inline Vector world_of(const Affine& affine, const Vector& voxel) {
  return column(affine, 0) * voxel[0] + column(affine, 1) * voxel[1] + column(affine, 2) * voxel[2] +
         column(affine, 3);
}

inline double voxel_volume(const Affine& affine) {
  return std::abs(dot(cross(column(affine, 0), column(affine, 1)), column(affine, 2)));
}

/// 1 for axes at right angles, less for sheared ones, and NaN if one has no length.
inline double squareness(const Affine& affine) {
  return voxel_volume(affine) /
         (length(column(affine, 0)) * length(column(affine, 1)) * length(column(affine, 2)));
}

/// Whether it is finite and its axes span a volume.
inline bool is_usable(const Affine& affine) {
  return squareness(affine) > 1e-3 && std::isfinite(length(column(affine, 3)));
}

/// The third is the distance between slices, so the product is the voxel's volume even under shear.
inline Vector spacing_of(const Affine& affine) {
  const double first = length(column(affine, 0));
  const double second = length(column(affine, 1));
  return {first, second, voxel_volume(affine) / (first * second)};
}

/// From the columns of DICOM and ITK, whose x and y point left and to the back.
inline Affine from_lps(const std::array<Vector, 4>& columns) {
  Affine affine{};
  for (std::size_t c = 0; c < columns.size(); ++c) {
    affine[0][c] = 0 - columns[c][0];
    affine[1][c] = 0 - columns[c][1];
    affine[2][c] = columns[c][2];
  }
  return affine;
}

}  // namespace mixel::io
