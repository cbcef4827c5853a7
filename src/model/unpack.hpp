#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mixel/result.hpp"
#include "model/bias_field.hpp"
#include "model/brain.hpp"
#include "model/packed.hpp"

// From strips back to the input's grid.
namespace mixel::model {

/// Writes one packed map into `on_grid`, which has the grid's size and is 0 outside the mask.
template <class T>
void unpack(const Layout& layout, const Packed<T>& packed, std::vector<T>& on_grid) {
  for (std::size_t s = 0; s < layout.strips.size(); ++s) {
    const Strip& strip = layout.strips[s];
    T* const out = &on_grid[layout.grid_index(strip)];
    const std::size_t room = layout.grid.size[0] - layout.left - strip.x;
    // A copy of a constant length is a single move.
    room >= strip_voxels ? std::copy_n(packed.strip(s), strip_voxels, out)
                         : std::copy_n(packed.strip(s), room, out);
  }
}

/// The sum of each map, in whole voxels.
std::vector<double> total_shares(const Packed<std::uint16_t>& shares, const support::Workers& workers);

std::vector<VoxelMap> share_maps(const Brain& brain, const Packed<std::uint16_t>& shares);
/// The first of the maps, over `unit`.
VoxelMap map_of_units(const Brain& brain, const Packed<std::uint16_t>& values, float unit);
VoxelMap part_map(const Brain& brain, const Packed<std::uint8_t>& parts, int part);
VoxelMap bias_map(const Brain& brain, const BiasField& field);
VoxelMap corrected_map(const Brain& brain, const Packed<float>& raw, int channel, const BiasField& field);

}  // namespace mixel::model
