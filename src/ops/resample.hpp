#pragma once

#include <limits>
#include <optional>

#include "compute/queue.hpp"
#include "image/affine.hpp"

namespace mixel::ops {

/// How a source is read, and what becomes of each value.
struct Sampling {
  /// Stands in for voxels that are not finite.
  float missing = 0;
  /// Stands in for places beyond the source's field of view, which ends half a voxel beyond its outer
  /// centres.
  float outside = 0;
  /// The result is (value - offset) x gain, held between `low` and `high`.
  float offset = 0;
  float gain = 1;
  float low = std::numeric_limits<float>::lowest();
  float high = std::numeric_limits<float>::max();
  /// Whether to take the nearest voxel rather than interpolate trilinearly.
  bool nearest = false;
  /// From the target's world to the source's.
  image::Affine to_source = image::Affine::Identity();
  /// A field of view in the source's world. The result is NaN beyond it.
  std::optional<Grid> known = {};
};

/// A scan of more than one voxel, as floats at the voxels of `target`.
DeviceImage resample(Queue& queue, const DeviceImage& source, const Grid& target,
                     const Sampling& sampling = {});

}  // namespace mixel::ops
