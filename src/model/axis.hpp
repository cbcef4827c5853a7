#pragma once

#include <vector>

#include "model/shared.hpp"

namespace mixel::model {

/// The mask's extent along one axis of the grid. All that it derives is the same when the axis is flipped.
struct Axis {
  static constexpr int widest_cell = BLOCK_SIDE;

  int first = 0;
  int size = 0;
  double spacing_mm = 1;

  /// Maps the extent onto (-1, 1); `voxel` counts from `first`.
  double coordinate(double voxel) const { return (2 * voxel + 1) / size - 1; }

  /// Where each cell of the bias fit's coarse grid begins, counting from `first`, and then `size`.
  std::vector<int> cell_edges() const;
  /// The coordinate of each cell's centre.
  std::vector<double> cell_coordinates() const;

  bool operator==(const Axis&) const = default;
};

}  // namespace mixel::model
