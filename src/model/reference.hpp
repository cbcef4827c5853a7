#pragma once

#include <memory>

#include "mixel/cancel.hpp"
#include "model/brain.hpp"
#include "model/packed.hpp"
#include "model/voxel_work.hpp"

namespace mixel::model {

/// The packed maps that the passes read and write. They leave the results alone outside the mask.
struct ReferenceVoxels {
  Packed<float> intensities;
  /// The priors that the model has, if any.
  Packed<float> given_priors;
  Packed<std::uint8_t> atlas_priors;
  /// As in engine::Maps.
  Packed<std::uint8_t> labels;
  Packed<std::uint16_t> fractions;
  Packed<std::uint16_t> posteriors;
  Packed<std::uint8_t> parts;
  Packed<float> filtered;
};

/// The passes in plain double-precision C++, on one thread. `brain` and `model` must outlive them.
std::unique_ptr<VoxelWork> reference_work(const Brain& brain, const Description& model,
                                          ReferenceVoxels voxels, const CancelToken& cancel);

}  // namespace mixel::model
