#pragma once

#include <cstdint>
#include <vector>

#include "atlas/regions.hpp"
#include "mixel/image.hpp"

namespace mixel::stages {

/// A voxel that the user has decided, with a structure's code or `not_brain`.
struct Correction {
  std::uint32_t index;
  std::uint8_t code;

  int x(const Grid& grid) const { return int(index % grid.size[0]); }
  int y(const Grid& grid) const { return int(index / grid.size[0] % grid.size[1]); }
  int z(const Grid& grid) const { return int(index / grid.size[0] / grid.size[1]); }
};

/// In the order of the grid.
using Corrections = std::vector<Correction>;

/// The voxels of a label volume that are not 0, on that grid. Throws InputError as corrections_on() does.
Corrections read_corrections(const Grid& grid, const ImageView& labels, const atlas::Regions& regions);

[[noreturn]] void refuse_corrections_without_atlas();

}  // namespace mixel::stages
