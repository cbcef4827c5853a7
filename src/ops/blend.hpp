#pragma once

#include <vector>

#include "compute/queue.hpp"

namespace mixel::ops {

/// Whether a voxel that is NaN in some images is NaN in their mean, or is taken from the others.
enum class Gaps { spread, filled };

/// The mean of images of floats with one size, on the first one's grid.
DeviceImage mean_of(Queue& queue, const std::vector<DeviceImage>& images, Gaps gaps = Gaps::spread);

}  // namespace mixel::ops
