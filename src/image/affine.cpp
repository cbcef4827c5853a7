#include "image/affine.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::image {
namespace {

/// How far a voxel may lie from its counterpart, as a share of the finest spacing. It admits an affine
/// rounded to three decimals, and stays well short of the half voxel at which another voxel would be nearer.
constexpr double rounding_tolerance = 0.2;

double step_length(const Affine& affine, int axis) { return affine.linear().col(axis).norm(); }

double voxel_volume(const Affine& affine) { return std::abs(affine.linear().determinant()); }

Affine scaling_by(const std::array<double, 3>& spacing) {
  Affine affine = Affine::Identity();
  for (int axis = 0; axis < 3; ++axis) affine(axis, axis) = spacing[axis];
  return affine;
}

}  // namespace

Affine affine_of(const Orientation& orientation) {
  Affine affine = Affine::Identity();
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) affine(row, column) = orientation[row][column];
  }
  return affine;
}

Orientation orientation_of(const Affine& affine) {
  Orientation orientation{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) orientation[row][column] = affine(row, column);
  }
  return orientation;
}

Affine voxel_to_world(const Grid& grid) {
  return grid.orientation ? affine_of(*grid.orientation) : scaling_by(grid.spacing_mm);
}

Grid grid_of(const std::array<std::size_t, 3>& size, const Affine& affine) {
  return {size, spacing_of(affine), orientation_of(affine)};
}

bool same_grid(const Grid& a, const Grid& b) {
  if (a.size != b.size) return false;
  const bool oriented = a.orientation && b.orientation;
  const Affine first = oriented ? voxel_to_world(a) : scaling_by(a.spacing_mm);
  const Affine second = oriented ? voxel_to_world(b) : scaling_by(b.spacing_mm);
  const double tolerance = rounding_tolerance * std::min(std::ranges::min(spacing_of(first)),
                                                         std::ranges::min(spacing_of(second)));
  for (unsigned corner = 0; corner < 8; ++corner) {
    Vector voxel;
    for (int axis = 0; axis < 3; ++axis) voxel[axis] = (corner >> axis & 1U) * (a.size[axis] - 1.0);
    const double apart = (first * voxel - second * voxel).norm();
    if (!(apart <= tolerance)) return false;
  }
  return true;
}

Affine voxel_map(const Grid& from, const Grid& to) {
  return voxel_to_world(to).inverse() * voxel_to_world(from);
}

std::array<int, 3> thin_steps(const Grid& grid) {
  const double thick_mm = std::max(2.5, 1.5 * std::ranges::min(grid.spacing_mm));
  const auto step = [&](int a) { return grid.spacing_mm[a] < thick_mm ? 1 : 0; };
  return {step(0), step(1), step(2)};
}

std::array<double, 3> spacing_of(const Affine& affine) {
  const double first = step_length(affine, 0);
  const double second = step_length(affine, 1);
  return {first, second, voxel_volume(affine) / (first * second)};
}

double squareness(const Affine& affine) {
  return voxel_volume(affine) / (step_length(affine, 0) * step_length(affine, 1) * step_length(affine, 2));
}

bool is_usable(const Affine& affine) { return squareness(affine) > 1e-3 && affine.matrix().allFinite(); }

}  // namespace mixel::image
