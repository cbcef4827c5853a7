#pragma once

#include <array>

#include "compute/queue.hpp"
#include "model/histogram.hpp"

namespace mixel::ops {

/// Counts one map of packed floats, whose least and greatest value are `range`. It zooms in on the bulk of
/// the values, so that a few wild ones cost no resolution.
model::Histogram histogram_of(Queue& queue, const DeviceImage& packed, int map,
                              const std::array<float, 2>& range, bool skip_zeros);

}  // namespace mixel::ops
