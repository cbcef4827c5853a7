#pragma once

#include "stages/cortex/ribbon.hpp"

namespace mixel::stages {

/// The way from a voxel to the nearest point of the white surface, in UNITS_PER_MM, and what lies under that
/// point. The floor is 0 if there is none within FARTHEST_FOOT.
struct Foot {
  std::int16_t x, y, z, floor;

  CortexBox::Voxel way() const { return {x, y, z}; }
  float height_mm() const { return std::sqrt(static_cast<float>(way().square().sum())) / UNITS_PER_MM; }
};

/// The Feet of the voxels at the white surface alone.
DeviceImage seed_feet(Queue& queue, const CortexBox& box, const DeviceImage& ribbon);

/// Passes them on to all other voxels: a Euclidean distance transform by jump flooding.
DeviceImage spread_feet(Queue& queue, const CortexBox& box, DeviceImage feet);

}  // namespace mixel::stages
