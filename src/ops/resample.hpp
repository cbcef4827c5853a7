#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "compute/device_image.hpp"
#include "device/session.hpp"
#include "image/affine.hpp"

namespace mixel::ops {

/// What becomes of an interpolated value: (value - offset) x gain, held between `low` and `high`.
struct Scaling {
  /// Stands in for voxels that are not finite, and for places beyond the source's field of view.
  float missing = 0;
  float offset = 0;
  float gain = 1;
  float low = std::numeric_limits<float>::lowest();
  float high = std::numeric_limits<float>::max();
};

/// Whether an image's voxels can go to the device as they are stored.
bool is_device_type(ScalarType type);

/// The source, interpolated trilinearly at the target's voxels and then scaled. Both grids lie in one world.
/// The source's field of view ends half a voxel beyond its outer voxels' centres, and it has at least two
/// voxels along each axis. This is the reference for Resampler.
std::vector<float> resample_plainly(const ImageView& source, const Grid& target, const Scaling& scaling);

/// A group of one work-item, as a CPU has, works on whole vectors.
device::ProgramSource resample_source(std::size_t group_size);

/// The same on the device. The source has a device type, and the target's width is a multiple of 8.
class Resampler {
 public:
  Resampler(device::Session& session, std::size_t group_size);

  /// Gives `planes` of the target, from `first_plane` on. The source is sent in slabs if memory is short,
  /// which changes no bit. It is in use until the scheduler has finished.
  compute::DeviceImage resample(const ImageView& source, const Grid& target, const Scaling& scaling,
                                std::size_t first_plane, std::size_t planes, const compute::Queue& queue);

  KernelResources resources() const { return kernel_.resources(group_size_); }

 private:
  std::size_t group_size_;
  device::Kernel kernel_;
};

}  // namespace mixel::ops
