#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/image.hpp"
#include "model/axis.hpp"
#include "model/bit_mask.hpp"
#include "model/shared.hpp"

namespace mixel::model {

/// Voxels are stored in strips: runs of this many along the first axis, kept only if they touch the mask.
inline constexpr int strip_voxels = STRIP;

/// A strip's first voxel in the layout's box, and a bit for each of its voxels that is in the mask.
struct Strip {
  std::uint16_t x;
  std::uint16_t y;
  std::uint16_t z;
  std::uint16_t inside;

  bool has(int lane) const { return (inside >> lane & 1) != 0; }
};

/// The strips of one column that lie in one cell of the coarse grid. It is the EM's unit of work and of
/// summation.
struct Block {
  std::uint32_t first_strip;
  std::uint32_t end_strip;
  /// The cell's first voxel in the box.
  std::uint32_t x;
  std::uint16_t y;
  std::uint16_t z;
};

/// The planes of one cell along z. Their strips lie together.
struct Layer {
  std::size_t first_plane;
  std::size_t end_plane;
  std::size_t first_strip;
  std::size_t end_strip;
};

/// Where the mask's voxels are stored. Blocks are ordered by layer, cell along y, and column. The box is the
/// mask's bounding box, widened to whole strips.
struct Layout {
  static constexpr std::int32_t no_strip = -1;

  Grid grid;
  std::array<Axis, 3> axes;
  /// The grid's x of the first column of strips, and the number of columns.
  int left = 0;
  int columns = 0;

  std::vector<Strip> strips;
  std::vector<Block> blocks;
  std::vector<Layer> layers;
  /// The first block of each cell, and then the number of blocks.
  std::vector<std::uint32_t> cell_blocks;
  /// The strip at each [z][y][column] of the box.
  std::vector<std::int32_t> strip_at;
  std::size_t mask_voxels = 0;

  /// The index of a strip's first voxel, in the grid and in the box.
  std::size_t grid_index(const Strip& strip) const {
    return (std::size_t(axes[2].first + strip.z) * grid.size[1] + axes[1].first + strip.y) * grid.size[0] +
           left + strip.x;
  }
  std::size_t box_index(const Strip& strip) const {
    return (std::size_t(strip.z) * axes[1].size + strip.y) * columns * strip_voxels + strip.x;
  }
  /// The strips of a row of the box.
  const std::int32_t* row(int y, int z) const {
    return &strip_at[(std::size_t(z) * axes[1].size + y) * columns];
  }
  /// The strip that holds a voxel of the grid, which may lie anywhere.
  std::int32_t strip_of(int x, int y, int z) const;

  const Layer& layer_of(std::size_t plane) const;
  /// The polynomial's coordinate at `x`, which counts from `left`.
  double x_coordinate(int x) const { return axes[0].coordinate(x + left - axes[0].first); }
};

/// Its `mask_voxels` is 0 for an empty mask, and nothing else is then set. The voxels of `excluded`, which
/// has the mask's box if it is given, keep their strips but are not inside.
Layout lay_out(const BitMask& mask, const BitMask* excluded = nullptr);

}  // namespace mixel::model
