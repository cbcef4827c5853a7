#pragma once

#include <limits>
#include <vector>

#include "image/affine.hpp"
#include "mixel/image.hpp"

namespace mixel::image {

inline constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

/// Floats on the host, with their grid.
struct Volume {
  Grid grid;
  std::vector<float> values;

  ImageView view() const { return {values.data(), grid}; }
};

/// Calls `visit(index, place in the world)` for each voxel of plane `z`.
template <class Visit>
void for_each_in_plane(const Grid& grid, std::size_t z, Visit visit) {
  const Affine to_world = voxel_to_world(grid);
  for (std::size_t y = 0, i = z * grid.size[0] * grid.size[1]; y < grid.size[1]; ++y) {
    Vector place = to_world * Vector(0, static_cast<double>(y), static_cast<double>(z));
    for (std::size_t x = 0; x < grid.size[0]; ++x, place += to_world.linear().col(0)) visit(i++, place);
  }
}

template <class Visit>
void for_each_voxel(const Grid& grid, Visit visit) {
  for (std::size_t z = 0; z < grid.size[2]; ++z) for_each_in_plane(grid, z, visit);
}

std::vector<float> floats_of(const ImageView& image);

/// The value that `share` of the values lie below; 0 if there are none. They must not be NaN.
float quantile(std::vector<float> values, double share);

}  // namespace mixel::image
