#pragma once

#include "compute/queue.hpp"

namespace mixel::ops {

/// Blurs finite floats with up to BLUR_REACH passes of a Gaussian that is cut off beyond the next voxel, so
/// that thick slices stay apart. Beyond the grid, its faces go on.
DeviceImage blur(Queue& queue, DeviceImage image, double sigma_mm, int passes);

}  // namespace mixel::ops
