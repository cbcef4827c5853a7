#pragma once

#include <cmath>
#include <limits>

#include "compute/queue.hpp"
#include "model/bit_mask.hpp"

namespace mixel::ops {

/// A voxel passes if it lies from `low` to `high`, or with `inverted` if it does not.
struct Test {
  float low = 0;
  float high = 0;
  bool inverted = false;

  static Test above(float level) { return {std::nextafter(level, INFINITY), INFINITY}; }
  static Test other_than(float value) { return {value, value, true}; }
  static Test finite() { return {std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max()}; }
  Test opposite() const { return {low, high, !inverted}; }
};

/// A model::BitMask on the device.
struct Mask {
  Grid grid;
  std::array<int, 3> first{};
  /// Its grid is the box's, in words.
  DeviceImage words;
};

/// The voxels of a scan that pass.
Mask mask_of(Queue& queue, const DeviceImage& scan, const Test& test);

/// Takes the voxels that fail out of a mask on the scan's grid. `dropped` is empty, or one uint32 that counts
/// them.
void narrow(Queue& queue, const Mask& mask, const DeviceImage& scan, const Test& test,
            const DeviceImage& dropped = {});

Mask upload(model::BitMask mask);
model::BitMask download(Queue& queue, const Mask& mask);

}  // namespace mixel::ops
