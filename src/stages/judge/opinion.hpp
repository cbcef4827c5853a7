#pragma once

#include <cstdint>
#include <vector>

#include "compute/queue.hpp"
#include "image/trilinear.hpp"

namespace mixel::judge {

/// What the labeller sees, on the host. It is the verdict's second opinion beside the fit's.
class Opinion {
 public:
  /// The shares of a cell, from 0 to 1. A mass and what lies outside the skull count for none of the first
  /// three. `doubt` is what the likeliest class leaves.
  enum Share { fluid, grey, white, doubt };
  using Cell = std::array<std::uint8_t, 4>;

  Opinion(Queue& queue, const DeviceImage& labelling);

  const Grid& grid() const { return grid_; }
  const std::vector<Cell>& cells() const { return cells_; }
  /// The shares at a place among the cells.
  Eigen::Array4f at(const image::Point& cell) const;

 private:
  Grid grid_;
  image::Trilinear between_;
  std::vector<Cell> cells_;
};

}  // namespace mixel::judge
