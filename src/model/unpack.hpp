#pragma once

#include <cstdint>
#include <vector>

#include "mixel/result.hpp"
#include "model/bias_field.hpp"
#include "model/brain.hpp"
#include "model/packed.hpp"
#include "support/workers.hpp"

// From strips back to the input's grid.
namespace mixel::model {

/// Writes the labels into `grid_labels`, which has the grid's size and is 0 outside the mask.
void unpack_labels(const Layout& layout, const Packed<std::uint8_t>& labels,
                   std::vector<std::uint8_t>& grid_labels, const support::Workers& workers);

/// The sum of each map, in whole voxels.
std::vector<double> total_shares(const Packed<std::uint16_t>& shares, const support::Workers& workers);

std::vector<VoxelMap> share_maps(const Brain& brain, const Packed<std::uint16_t>& shares);
VoxelMap part_map(const Brain& brain, const Packed<std::uint8_t>& parts, int part);
VoxelMap bias_map(const Brain& brain, const BiasField& field);
VoxelMap corrected_map(const Brain& brain, int channel, const BiasField& field);

}  // namespace mixel::model
