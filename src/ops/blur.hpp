#pragma once

#include <array>

#include "compute/queue.hpp"

namespace mixel::ops {

/// Blurs floats with up to BLUR_REACH passes of a Gaussian that is cut off beyond the next voxel, so that
/// thick slices stay apart. Beyond the grid, its faces go on. A NaN spreads by one voxel in each pass.
DeviceImage blur(Queue& queue, DeviceImage image, double sigma_mm, int passes);

/// The same with as few passes as give these variances along the grid's axes, in mm².
DeviceImage blur_by(Queue& queue, DeviceImage image, const std::array<double, 3>& variances);

}  // namespace mixel::ops
