#pragma once

#include "stages/cortex/box.hpp"

namespace mixel::stages {

/// cl_kernels/cortex/parameters.h describes it.
struct RibbonVoxel {
  std::uint8_t white, solid, region, flags;

  bool is_white() const { return white > WHOLE_BYTE / 2; }
  bool is_cortex() const { return (flags & NAMED_CORTEX) != 0; }
  int side() const { return (flags & ON_RIGHT) != 0 ? 1 : 0; }
};

struct RibbonSources {
  /// From cortex_shades().
  const DeviceImage& shades;
  /// These are packed: the three fractions, seen_in_mask(), and Named::cortex.
  const DeviceImage& fractions;
  const DeviceImage& seen;
  const DeviceImage& cortex;
  /// Warp::nearest under the deformation that named the voxels, and under that of each side's folds.
  const DeviceImage& places;
  std::array<DeviceImage, 2> fold_places;
  /// Those of AtlasViews.
  const DeviceImage& vote;
  const DeviceImage& roles;
  const DeviceImage& territories;
  /// From forced_regions(). Such a voxel is what its fractions say, however it looks.
  DeviceImage forced = {};
};

/// A shared::Role for each of the atlas's regions.
std::vector<std::uint8_t> roles_of(const shared::Vote& vote);

/// The cortex with what lies under and over it, as RibbonVoxels.
DeviceImage paint_ribbon(Queue& queue, const CortexBox& box, const RibbonSources& sources);

}  // namespace mixel::stages
