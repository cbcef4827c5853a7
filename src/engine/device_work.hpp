#pragma once

#include <memory>

#include "engine/brain.hpp"
#include "engine/kernels.hpp"
#include "model/voxel_work.hpp"

namespace mixel::engine {

/// The model's result for each voxel, as packed images that are 0 outside the mask.
struct Maps {
  Maps(const ops::Strips& strips, const ModelShape& shape, bool keep_posteriors);

  DeviceImage labels;
  /// Each tissue's share, in units of model::whole_share. The posteriors are empty unless they are kept.
  DeviceImage fractions;
  DeviceImage posteriors;
  /// Each further component's share, in units of model::whole_part. It is also within its tissue's fraction.
  DeviceImage parts;
  /// Each channel with its noise filtered, as floats in the model's units.
  DeviceImage filtered;
};

/// The passes of the EM on the queue's device, or their reference. VoxelWork::classify() fills `maps`. All
/// the arguments must outlive the result.
std::unique_ptr<model::VoxelWork> voxel_work(Queue& queue, const Brain& brain, const ModelShape& shape,
                                             const Maps& maps);

}  // namespace mixel::engine
