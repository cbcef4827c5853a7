#pragma once

#include "ops/pack.hpp"
#include "stages/correct/corrections.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {

/// Packed uint16: twice the region that each voxel is forced to, plus 1 on the right, or else 0. The strips
/// must hold every corrected voxel that is brain. It is empty without corrections.
DeviceImage forced_regions(const ops::Strips& strips, const Corrections& corrections,
                           const atlas::Regions& regions);

/// A copy of the packed priors in which those of the forced voxels are hard: they rule out every component
/// that their structure is not made of.
DeviceImage force_priors(Queue& queue, const ops::Strips& strips, const DeviceImage& forced,
                         const shared::Vote& vote, const DeviceImage& priors);

}  // namespace mixel::stages
