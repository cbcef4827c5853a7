#pragma once

#include "engine/brain.hpp"
#include "stages/align/subject.hpp"
#include "stages/correct/corrections.hpp"
#include "stages/find/contrast.hpp"

namespace mixel::stages {

/// Takes what is `not_brain` out of the mask, and adds every other corrected voxel. Where a channel has no
/// value for an added one, it gets that of its GM in `levels`.
/// Returns the voxels that have joined or left the mask.
std::vector<model::Run> correct_mask(const Corrections& corrections, const std::vector<TissueLevels>& levels,
                                     Subject& subject, engine::Selection& selection);

/// The parts of those runs that are not corrected.
std::vector<model::Run> uncorrected_runs(const std::vector<model::Run>& runs, const Corrections& corrections,
                                         const Grid& grid);

}  // namespace mixel::stages
