#pragma once

#include "compute/queue.hpp"
#include "image/volume.hpp"
#include "model/shared.hpp"

// The operations that the stages share. Each takes and gives images on the device, and has its reference
// beside its launch.
namespace mixel::ops {

/// The kernels of cl_kernels/ops/.
const compute::Program& program();

/// A scan in a type that kernels read. Bytes, 16-bit integers and floats are borrowed, and any other type is
/// copied into floats.
DeviceImage scan_of(const ImageView& image);

/// A scan's size, and then how it is stored.
compute::Int4 stored_size(const DeviceImage& scan);

/// The memory traffic of one voxel of a scan.
inline double voxel_bytes(const DeviceImage& scan) {
  return static_cast<double>(scan.bytes()) / static_cast<double>(scan.grid.voxels());
}

inline DeviceImage upload(image::Volume volume) {
  return compute::image_of(volume.grid, std::move(volume.values));
}

inline image::Volume download(Queue& queue, const DeviceImage& floats) {
  return {floats.grid, queue.download<float>(floats)};
}

}  // namespace mixel::ops
