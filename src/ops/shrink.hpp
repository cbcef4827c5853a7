#pragma once

#include <limits>

#include "compute/queue.hpp"
#include "image/volume.hpp"

namespace mixel::ops {

/// What shrink() makes of a voxel before it averages.
struct Limits {
  float low = std::numeric_limits<float>::lowest();
  float high = std::numeric_limits<float>::max();
  /// Stands in for NaN, which otherwise spreads to the whole cell.
  float missing = image::unknown;
  /// Whether the result runs from 0 at `low` to 1 at `high`.
  bool normalises = false;
};

/// Cells of about `cell_mm` that fill the grid's field of view, so that a flip of the image only flips them.
/// An axis that is already coarser stays as it is.
Grid shrunk_grid(const Grid& grid, double cell_mm);

/// A scan's mean in each of those cells.
DeviceImage shrink(Queue& queue, const DeviceImage& scan, double cell_mm, const Limits& limits = {});

}  // namespace mixel::ops
