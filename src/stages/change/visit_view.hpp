#pragma once

#include <cstddef>
#include <optional>

#include "image/affine.hpp"
#include "image/trilinear.hpp"

namespace mixel::stages {

/// Finds the voxel of a visit's grid that is nearest to a place. `to_visit` takes places to its world.
class VisitView {
 public:
  VisitView(const Grid& grid, const image::Affine& to_visit)
      : to_corner_(Eigen::Translation3d(0.5, 0.5, 0.5) * image::voxel_to_world(grid).inverse() * to_visit),
        end_(float(grid.size[0]), float(grid.size[1]), float(grid.size[2]), 1),
        size_(grid.size) {}

  /// Gives nothing beyond the view.
  std::optional<std::size_t> index_of(const image::Point& place) const {
    const image::Point voxel = to_corner_(place);
    if (!(voxel.minCoeff() >= 0 && (end_ - voxel).minCoeff() > 0)) return std::nullopt;
    const Eigen::Array4i whole = voxel.cast<int>();
    return (whole[2] * size_[1] + whole[1]) * size_[0] + whole[0];
  }

 private:
  image::PointMap to_corner_;
  image::Point end_;
  std::array<std::size_t, 3> size_;
};

}  // namespace mixel::stages
