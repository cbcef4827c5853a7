#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>

#include "mixel/image.hpp"

namespace mixel::image {

/// Three coordinates and a spare, which a CPU handles as one vector.
using Point = Eigen::Array4f;

/// The eight voxels around a place, for reading a volume at one point after another. Beyond the grid, its
/// faces go on. Each axis must have two voxels or more.
class Trilinear {
 public:
  Trilinear() = default;
  explicit Trilinear(const Grid& grid)
      : last_(float(grid.size[0] - 1), float(grid.size[1] - 1), float(grid.size[2] - 1), 0),
        last_corner_((last_ - 1).max(0)),
        row_(static_cast<int>(grid.size[0])),
        plane_(static_cast<int>(grid.size[0] * grid.size[1])) {}

  bool contains(const Point& voxel) const { return (voxel >= 0).all() && (voxel <= last_).all(); }

  /// Calls `visit(index, weight)` for each.
  template <class Visit>
  void around(const Point& voxel, Visit visit) const {
    const Point within = voxel.max(0).min(last_);
    const Eigen::Array4i corner = within.min(last_corner_).cast<int>();
    const Point high = within - corner.cast<float>();
    const Point low = 1 - high;
    const int first = corner[2] * plane_ + corner[1] * row_ + corner[0];
    const Point face = Point(low[0], high[0], low[0], high[0]) * Point(low[1], low[1], high[1], high[1]);
    const auto visit_face = [&](int index, const Point& weights) {
      visit(index, weights[0]);
      visit(index + 1, weights[1]);
      visit(index + row_, weights[2]);
      visit(index + row_ + 1, weights[3]);
    };
    visit_face(first, face * low[2]);
    visit_face(first + plane_, face * high[2]);
  }

  template <class Value, class Stored>
  Value read(const Stored* voxels, const Point& voxel, Value zero) const {
    around(voxel, [&](int index, float weight) { zero += weight * voxels[index]; });
    return zero;
  }

 private:
  Point last_ = Point::Zero();
  Point last_corner_ = Point::Zero();
  int row_ = 0;
  int plane_ = 0;
};

/// An affine in single precision, on Points.
class PointMap {
 public:
  PointMap() = default;
  template <class Transform>
  explicit PointMap(const Transform& affine) {
    for (int c = 0; c < 4; ++c) columns_[c] = Point(affine(0, c), affine(1, c), affine(2, c), 0);
  }

  Point operator()(const Point& point) const {
    return columns_[0] * point[0] + columns_[1] * point[1] + columns_[2] * point[2] + columns_[3];
  }

 private:
  std::array<Point, 4> columns_{Point::Zero(), Point::Zero(), Point::Zero(), Point::Zero()};
};

template <class Coordinates>
Point point_of(const Coordinates& place) {
  return {static_cast<float>(place[0]), static_cast<float>(place[1]), static_cast<float>(place[2]), 0};
}

}  // namespace mixel::image
