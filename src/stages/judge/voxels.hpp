#pragma once

#include <array>
#include <cmath>

#include "image/trilinear.hpp"

namespace mixel::judge {

using Voxel = std::array<int, 3>;

inline Voxel nearest(const image::Point& place) {
  const Eigen::Array4i voxel = (place.max(-1).min(1e6F) + 1.5F).cast<int>() - 1;
  return {voxel[0], voxel[1], voxel[2]};
}

inline bool in_view(const Grid& grid, const Voxel& voxel) {
  return std::size_t(voxel[0]) < grid.size[0] && std::size_t(voxel[1]) < grid.size[1] &&
         std::size_t(voxel[2]) < grid.size[2];
}

/// NaN beyond the view.
inline float value_at(const ImageView& image, const Voxel& voxel) {
  if (!in_view(image.grid, voxel)) return NAN;
  const std::size_t i = (voxel[2] * image.grid.size[1] + voxel[1]) * image.grid.size[0] + voxel[0];
  return image.visit([i](const auto* voxels) { return static_cast<float>(voxels[i]); });
}

}  // namespace mixel::judge
