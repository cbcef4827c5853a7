#pragma once

#include <Eigen/Geometry>
#include <array>
#include <cstddef>

#include "mixel/image.hpp"

namespace mixel::image {

using Affine = Eigen::Affine3d;
using Vector = Eigen::Vector3d;

Affine affine_of(const Orientation& orientation);
Orientation orientation_of(const Affine& affine);

/// Without an orientation, the axes run along the world's at the grid's spacing, from the origin.
Affine voxel_to_world(const Grid& grid);
/// An oriented grid, whose spacing follows from the affine.
Grid grid_of(const std::array<std::size_t, 3>& size, const Affine& affine);

/// Whether each voxel lies where its counterpart does, but for the rounding of headers. Unless both grids
/// have an orientation, only size and spacing count.
bool same_grid(const Grid& a, const Grid& b);

/// From a voxel of `from` to the same place in the voxels of `to`.
Affine voxel_map(const Grid& from, const Grid& to);

/// 1 along each axis, or 0 where slices are so thick that the next says little of this one.
std::array<int, 3> thin_steps(const Grid& grid);

/// The third is the distance between slices, so the product is the voxel's volume even under shear.
std::array<double, 3> spacing_of(const Affine& affine);
/// 1 for axes at right angles, less for sheared ones, and NaN if one has no length.
double squareness(const Affine& affine);
/// Whether it is finite and its axes span a volume.
bool is_usable(const Affine& affine);

}  // namespace mixel::image
