#include "voxel_axes.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::view {
namespace {

/// The stored axis for each anatomical one. Choosing them together keeps them distinct at 45 degrees.
std::array<int, 3> nearest_axes(const io::Affine& affine) {
  std::array<int, 3> order{0, 1, 2};
  std::array<int, 3> best = order;
  double best_fit = 0;
  do {
    const double fit = std::abs(affine[0][order[0]] * affine[1][order[1]] * affine[2][order[2]]);
    if (fit <= best_fit) continue;
    best_fit = fit;
    best = order;
  } while (std::ranges::next_permutation(order).found);
  return best;
}

}  // namespace

VoxelAxes::VoxelAxes(const io::Geometry& geometry) : affine_(geometry.affine()) {
  const Grid& grid = geometry.grid();
  const std::array<std::size_t, 3> strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  const std::array<int, 3> order = nearest_axes(affine_);
  for (int axis = 0; axis < 3; ++axis) {
    const int stored = order[axis];
    const auto stride = static_cast<std::ptrdiff_t>(strides[stored]);
    axes_[axis] = {stored, static_cast<int>(grid.size[stored]), grid.spacing_mm[stored],
                   affine_[axis][stored] < 0 ? -stride : stride};
    if (axes_[axis].stride < 0) origin_ += (size(axis) - 1) * stride;
  }
}

std::array<int, 3> VoxelAxes::index(const Place& place) const {
  std::array<int, 3> stored{};
  for (int axis = 0; axis < 3; ++axis) {
    stored[axes_[axis].stored] = stride(axis) > 0 ? place[axis] : size(axis) - 1 - place[axis];
  }
  return stored;
}

Place VoxelAxes::place_of(std::size_t offset) const {
  Place place{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto stored = static_cast<int>(offset / std::abs(stride(axis)) % size(axis));
    place[axis] = stride(axis) > 0 ? stored : size(axis) - 1 - stored;
  }
  return place;
}

std::array<double, 3> VoxelAxes::world_mm(const Place& place) const {
  const auto [i, j, k] = index(place);
  std::array<double, 3> world{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto& row = affine_[axis];
    world[axis] = row[0] * i + row[1] * j + row[2] * k + row[3];
  }
  return world;
}

}  // namespace mixel::view
