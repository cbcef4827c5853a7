#pragma once

#include <cstdint>
#include <vector>

#include "compute/queue.hpp"

namespace mixel::ops {

/// An image of floats that are all 0.
DeviceImage zeros(Queue& queue, const Grid& grid);

struct Entry {
  std::uint32_t index;
  float value;
};

/// Sets those voxels of an image of floats. Each index must come once, in rising order.
void scatter(Queue& queue, const std::vector<Entry>& entries, const DeviceImage& image);

}  // namespace mixel::ops
