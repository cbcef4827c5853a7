#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mixel/image.hpp"
#include "model/shared.hpp"

namespace mixel::model {

/// The voxels of one row of a grid, from `first` up to `end`.
struct Run {
  int first = 0;
  int end = 0;
  int y = 0;
  int z = 0;

  /// Of its voxel at `x`.
  std::size_t index(int x, const Grid& grid) const { return (z * grid.size[1] + y) * grid.size[0] + x; }
  bool operator==(const Run&) const = default;
};

/// Puts runs into the order of the grid.
void sort_runs(std::vector<Run>& runs);

/// A mask with one bit for each voxel of a box in a grid. A word holds a strip, with its first voxel in the
/// lowest bit. The mask holds nothing beyond the box.
struct BitMask {
  /// An empty mask whose box is the whole grid.
  static BitMask empty(const Grid& grid);

  /// The word of a voxel of the grid that lies in the box.
  std::size_t word_of(int x, int y, int z) const {
    return (std::size_t(z - first[2]) * size[1] + y - first[1]) * size[0] + (x - first[0]) / STRIP;
  }
  /// Any voxel of the grid.
  bool has(int x, int y, int z) const;

  /// The longest runs of its voxels or of the box's other voxels, in the order of the grid.
  std::vector<Run> runs(bool of_background = false) const;
  /// Turns each voxel of those runs over.
  void flip(std::span<const Run> runs);

  /// 1 or 0 for each voxel of the grid.
  std::vector<std::uint8_t> voxels() const;

  Grid grid;
  /// The box's first voxel. Its x is a multiple of STRIP.
  std::array<int, 3> first{};
  /// The box's words along x, its rows and its planes.
  std::array<int, 3> size{};
  std::vector<std::uint16_t> words;
};

}  // namespace mixel::model
