#pragma once

#include <algorithm>

#include "ops/kernels.hpp"

// Launches whose blocks are ROWS_PER_BLOCK rows of a grid.
namespace mixel::ops {

/// `bytes` and `flops` are the cost of one voxel.
inline compute::Blocks blocks_of_rows(const Grid& grid, double bytes, double flops) {
  const double voxels = ROWS_PER_BLOCK * static_cast<double>(grid.size[0]);
  return {compute::divided_up(grid.size[1] * grid.size[2], ROWS_PER_BLOCK), bytes * voxels, flops * voxels};
}

/// The planes that the blocks lie in, and `margin` more to each side.
inline compute::Reach planes_of_rows(const Grid& grid, std::size_t margin = 0) {
  return [margin, rows = grid.size[1]](compute::Range blocks) {
    const compute::Range own = compute::reach_of_items(ROWS_PER_BLOCK, rows)(blocks);
    return compute::Range{own.first - std::min(own.first, margin), own.end + margin};
  };
}

}  // namespace mixel::ops
