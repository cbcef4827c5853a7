#include "compute/device_image.hpp"

namespace mixel::compute {

std::size_t DeviceImage::plane_bytes() const {
  const std::size_t value_bytes =
      ImageView(nullptr, type, grid).visit([](const auto* value) { return sizeof *value; });
  return grid.size[0] * grid.size[1] * channels * value_bytes;
}

DeviceImage allocate(DeviceImage shape, const Queue& queue) {
  shape.buffer = queue.arena.take(shape.bytes(), queue.workers);
  return shape;
}

DeviceImage upload(const ImageView& image, const Queue& queue) {
  DeviceImage on_device = allocate({image.grid, image.type}, queue);
  queue.scheduler.write(*on_device.buffer, 0, image.data, on_device.bytes());
  return on_device;
}

void download(const DeviceImage& image, void* voxels, const Queue& queue) {
  queue.scheduler.read(*image.buffer, 0, voxels, image.bytes());
}

}  // namespace mixel::compute
