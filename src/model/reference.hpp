#pragma once

#include <memory>

#include "mixel/cancel.hpp"
#include "model/brain.hpp"
#include "model/voxel_work.hpp"

namespace mixel::model {

/// The passes in plain double-precision C++, on one thread. `brain` and `model` must outlive them.
std::unique_ptr<VoxelWork> reference_work(const Brain& brain, const Description& model, bool keep_posteriors,
                                          const CancelToken& cancel);

}  // namespace mixel::model
