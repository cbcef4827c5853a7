#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "mixel/io/geometry.hpp"

namespace mixel::view {

/// A voxel, counted towards the subject's right, anterior and superior.
using Place = std::array<int, 3>;

/// A volume's voxel axes, sorted and turned to follow the nearest anatomical ones.
class VoxelAxes {
 public:
  explicit VoxelAxes(const io::Geometry& geometry);

  int size(int axis) const { return axes_[axis].size; }
  double spacing_mm(int axis) const { return axes_[axis].spacing_mm; }
  double extent_mm(int axis) const { return size(axis) * spacing_mm(axis); }
  /// How far one step along the axis goes in memory.
  std::ptrdiff_t stride(int axis) const { return axes_[axis].stride; }

  bool contains(const Place& place) const {
    return std::min({place[0], place[1], place[2]}) >= 0 && place[0] < size(0) && place[1] < size(1) &&
           place[2] < size(2);
  }
  std::size_t offset(const Place& place) const {
    return origin_ + place[0] * stride(0) + place[1] * stride(1) + place[2] * stride(2);
  }
  Place place_of(std::size_t offset) const;
  /// The voxel's (i, j, k) in the file.
  std::array<int, 3> index(const Place& place) const;
  std::array<double, 3> world_mm(const Place& place) const;

 private:
  struct Axis {
    int stored = 0;
    int size = 0;
    double spacing_mm = 1;
    std::ptrdiff_t stride = 0;
  };
  std::array<Axis, 3> axes_;
  /// The offset of the place (0, 0, 0).
  std::ptrdiff_t origin_ = 0;
  io::Affine affine_;
};

}  // namespace mixel::view
