#pragma once

#include <cstddef>
#include <memory>

#include "compute/arena.hpp"
#include "device/scheduler.hpp"
#include "mixel/image.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// Voxels on the device, with their grid. Copies share them, and the last copy returns them to the arena.
///
///     const DeviceImage upright = resampler.resample(scan, box, scaling, 0, box.size[2], queue);
///     download(upright, host_voxels, queue);
struct DeviceImage {
  Grid grid;
  ScalarType type = ScalarType::float32;
  /// The values of one voxel. Whatever its layout, each plane's values lie together.
  std::size_t channels = 1;
  std::shared_ptr<const device::Buffer> buffer = {};

  std::size_t plane_bytes() const;
  std::size_t bytes() const { return plane_bytes() * grid.size[2]; }
};

/// What every operation on device images needs.
struct Queue {
  device::Scheduler& scheduler;
  Arena& arena;
  const support::Workers& workers;
};

/// An image of that shape, with undefined content.
DeviceImage allocate(DeviceImage shape, const Queue& queue);

/// The host's voxels are in use until the scheduler has finished.
DeviceImage upload(const ImageView& image, const Queue& queue);
void download(const DeviceImage& image, void* voxels, const Queue& queue);

}  // namespace mixel::compute
