#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/image.hpp"

namespace mixel::pipeline {

/// Indices of voxels in a grid.
using Cluster = std::vector<std::size_t>;

inline std::array<int, 3> voxel_at(std::size_t index, const Grid& grid) {
  return {int(index % grid.size[0]), int(index / grid.size[0] % grid.size[1]),
          int(index / grid.size[0] / grid.size[1])};
}

/// Calls `visit(index, dx, dy, dz)` for the voxel and the 26 around it at `steps`, as far as the grid has
/// them.
template <class Visit>
void for_each_around(std::size_t index, const Grid& grid, const std::array<int, 3>& steps, Visit visit) {
  const std::array<int, 3> at = voxel_at(index, grid);
  const auto first = [&](int a) { return at[a] >= steps[a] ? -1 : 0; };
  const auto last = [&](int a) { return at[a] + steps[a] < int(grid.size[a]) ? 1 : 0; };
  const auto row = static_cast<std::ptrdiff_t>(grid.size[0]);
  const auto plane = row * static_cast<std::ptrdiff_t>(grid.size[1]);
  for (int dz = first(2); dz <= last(2); ++dz) {
    for (int dy = first(1); dy <= last(1); ++dy) {
      for (int dx = first(0); dx <= last(0); ++dx)
        visit(index + dz * steps[2] * plane + dy * steps[1] * row + dx * steps[0], dx, dy, dz);
    }
  }
}

/// 1 along each axis, or 0 where slices are so thick that the next says little of this one.
inline std::array<int, 3> thin_steps(const Grid& grid) {
  constexpr double thick_mm = 2.5;
  const auto step = [&](int a) {
    return grid.spacing_mm[a] < std::max(thick_mm, 1.5 * std::ranges::min(grid.spacing_mm)) ? 1 : 0;
  };
  return {step(0), step(1), step(2)};
}

/// By the faces that thin_steps() cross, or by any face, edge or corner.
enum class Touching { in_thin_steps, by_corners };

/// The connected parts of a set of voxels.
std::vector<Cluster> clusters_of(const std::vector<std::size_t>& voxels, const Grid& grid, Touching touching);

}  // namespace mixel::pipeline
