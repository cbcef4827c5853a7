#pragma once

#include <cstdint>
#include <vector>

#include "compute/queue.hpp"

namespace mixel::ops {

/// An image that is all 0. Each of its planes must fill whole words of four bytes.
DeviceImage zeros(Queue& queue, const Grid& grid, ScalarType type = ScalarType::float32,
                  std::size_t channels = 1);

struct Entry {
  std::uint32_t index;
  float value;
};

/// Sets those voxels of an image of floats. Each index must come once, in rising order.
void scatter(Queue& queue, const std::vector<Entry>& entries, const DeviceImage& image);

}  // namespace mixel::ops
