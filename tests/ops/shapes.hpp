// Grids and masks whose sizes are multiples of nothing that a kernel counts in.

#pragma once

#include "compute/trials.hpp"
#include "image/volume.hpp"
#include "ops/pack.hpp"

namespace mixel::testing {

/// A turned grid whose middle is at the world's origin.
inline Grid askew(const std::array<std::size_t, 3>& size, const image::Vector& spacing_mm,
                  double angle = 0.2) {
  const image::Vector middle(double(size[0] - 1) / 2, double(size[1] - 1) / 2, double(size[2] - 1) / 2);
  return image::grid_of(size, Eigen::AngleAxisd(angle, image::Vector(1, 2, 3).normalized()) *
                                  image::Affine(Eigen::Scaling(spacing_mm)) * Eigen::Translation3d(-middle));
}

inline model::BitMask mask_where(const Grid& grid,
                                 const std::function<bool(int x, int y, int z)>& is_inside) {
  model::BitMask mask = model::BitMask::empty(grid);
  for (int i = 0; i < int(grid.voxels()); ++i) {
    const compute::Int4 size = compute::size_of(grid);
    const int x = i % size[0];
    const int y = i / size[0] % size[1];
    const int z = i / size[0] / size[1];
    if (is_inside(x, y, z)) mask.words[mask.word_of(x, y, z)] |= 1U << x % STRIP;
  }
  return mask;
}

/// An ellipsoid with a few voxels missing. Its box begins at no face of the grid, and is cut by the far one
/// along x.
inline ops::Strips ragged_strips() {
  Random random(1);
  const model::BitMask mask = mask_where(askew({45, 11, 43}, {1, 1.3, 2.1}), [&](int x, int y, int z) {
    return std::hypot((x - 32) / 14.5, (y - 5.4) / 4.6, (z - 22) / 20.5) < 1 && random.below(40) != 0;
  });
  return ops::Strips(std::make_shared<const model::Layout>(model::lay_out(mask)));
}

}  // namespace mixel::testing
