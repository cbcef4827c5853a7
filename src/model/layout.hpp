#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/image.hpp"
#include "model/axis.hpp"
#include "model/shared.hpp"
#include "support/workers.hpp"

namespace mixel::model {

/// Voxels are stored in strips: runs of this many along the first axis, kept only if they touch the mask.
inline constexpr int strip_voxels = STRIP;

/// A strip's row and plane, counting from the mask's first.
struct Strip {
  std::uint16_t y;
  std::uint16_t z;
};

/// The strips of one column that lie in one cell of the coarse grid. It is the unit of work and of summation.
struct Block {
  std::uint32_t first_strip;
  std::uint32_t end_strip;
  /// Counts from Layout::left.
  std::uint32_t x;
  /// The cell's first row and plane.
  Strip corner;
};

/// Where the mask's voxels are stored. Blocks are ordered by layer (cell along z), cell along y, and column.
struct Layout {
  static constexpr std::int32_t no_strip = -1;

  Grid grid;
  std::array<Axis, 3> axes;
  /// The grid's x of the first column of strips, and the number of columns.
  int left = 0;
  int columns = 0;

  std::vector<Strip> strips;
  /// For each strip, a bit for each voxel that is in the mask.
  std::vector<std::uint16_t> inside;
  std::vector<Block> blocks;
  /// The first block of each cell, and then the number of blocks.
  std::vector<std::uint32_t> cell_blocks;
  /// For each plane, the strip at each [y][column].
  std::vector<std::vector<std::int32_t>> strip_at;

  std::size_t mask_voxels = 0;
  /// Voxels that left the mask because they are NaN or infinite.
  std::size_t non_finite_voxels = 0;

  /// The index in the grid of a strip's first voxel.
  std::size_t grid_index(const Block& block, const Strip& strip) const {
    return (std::size_t(axes[2].first + strip.z) * grid.size[1] + axes[1].first + strip.y) * grid.size[0] +
           left + block.x;
  }
  /// The strip a few rows on from strip_at[z][i], which a walk along the rows will soon need.
  std::int32_t strip_ahead(std::size_t z, std::size_t i) const {
    const std::size_t ahead = i + 3 * std::size_t(columns);
    return ahead < strip_at[z].size() ? strip_at[z][ahead] : no_strip;
  }
  /// The polynomial's coordinate at `x`, which counts from `left`.
  double x_coordinate(int x) const { return axes[0].coordinate(x + left - axes[0].first); }
};

/// Finds the voxels to segment. Throws InputError if there are none.
Layout lay_out(const Input& input, const support::Workers& workers);

}  // namespace mixel::model
