#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <utility>

#include "mixel/image.hpp"

namespace mixel::image {

/// Three coordinates and a spare, which a CPU handles as one vector.
using Point = Eigen::Array4f;

/// The eight voxels around a place, for reading a volume at one point after another. Beyond the grid, its
/// faces go on.
class Trilinear {
 public:
  Trilinear() = default;
  explicit Trilinear(const Grid& grid)
      : last_(float(grid.size[0] - 1), float(grid.size[1] - 1), float(grid.size[2] - 1), 0),
        last_corner_((last_ - 1).max(0)),
        next_(grid.size[0] > 1 ? 1 : 0),
        row_(grid.size[1] > 1 ? static_cast<int>(grid.size[0]) : 0),
        plane_(grid.size[2] > 1 ? static_cast<int>(grid.size[0] * grid.size[1]) : 0) {}

  bool contains(const Point& voxel) const { return (voxel.max(0).min(last_) - voxel).abs().sum() == 0; }

  /// Calls `visit(index, weight)` for each.
  template <class Visit>
  EIGEN_ALWAYS_INLINE void around(const Point& voxel, Visit visit) const {
    const auto [first, high] = corner_of(voxel);
    const float x = high[0];
    const auto visit_pair = [&](int index, float weight) {
      visit(index, weight - weight * x);
      visit(index + next_, weight * x);
    };
    const float both = high[1] * high[2];
    visit_pair(first, 1 - high[1] - high[2] + both);
    visit_pair(first + row_, high[1] - both);
    visit_pair(first + plane_, high[2] - both);
    visit_pair(first + plane_ + row_, both);
  }

  /// Of the floats or Points that `value(index)` gives.
  template <class Read>
  EIGEN_ALWAYS_INLINE auto blend(Read value, const Point& voxel) const {
    using Value = decltype(value(0));
    const auto [near, high] = corner_of(voxel);
    const auto between = [](const Value& a, const Value& b, float share) -> Value {
      return a + (b - a) * share;
    };
    const auto along_x = [&, x = high[0]](int pair) { return between(value(pair), value(pair + next_), x); };
    return between(between(along_x(near), along_x(near + row_), high[1]),
                   between(along_x(near + plane_), along_x(near + plane_ + row_), high[1]), high[2]);
  }

  template <class Value>
  EIGEN_ALWAYS_INLINE Value read(const Value* voxels, const Point& voxel) const {
    return blend([voxels](int index) { return voxels[index]; }, voxel);
  }

 private:
  /// The lowest of the eight, and the way from it.
  EIGEN_ALWAYS_INLINE std::pair<int, Point> corner_of(const Point& voxel) const {
    const Point within = voxel.max(0).min(last_);
    const Point below = within.min(last_corner_);
    const auto x = static_cast<int>(below[0]);
    const auto y = static_cast<int>(below[1]);
    const auto z = static_cast<int>(below[2]);
    return {z * plane_ + y * row_ + x,
            within - Point(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0)};
  }

  Point last_ = Point::Zero();
  Point last_corner_ = Point::Zero();
  /// To a neighbour along each axis, or 0 where there is none.
  int next_ = 0;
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
