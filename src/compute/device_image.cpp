#include "compute/device_image.hpp"

#include <cstring>
#include <stdexcept>

#include "support/pages.hpp"

namespace mixel::compute {

std::byte* Storage::on_host() {
  if (!host) {
    if (buffer) throw std::logic_error("An image that is only on the device must be downloaded.");
    host = support::allocate_pages(bytes);
    std::memset(host.get(), 0, bytes);
  }
  return static_cast<std::byte*>(host.get());
}

DeviceImage::DeviceImage(const Grid& voxel_grid, ScalarType value_type, std::size_t values_per_voxel,
                         const std::shared_ptr<const void>& voxels)
    : grid(voxel_grid), type(value_type), channels(values_per_voxel) {
  if (bytes() == 0) return;
  storage =
      std::make_shared<Storage>(Storage{.bytes = bytes(), .host = std::const_pointer_cast<void>(voxels)});
}

std::size_t DeviceImage::plane_bytes() const {
  const std::size_t value_bytes =
      ImageView(nullptr, type, {}).visit([](const auto* value) { return sizeof *value; });
  return grid.size[0] * grid.size[1] * channels * value_bytes;
}

DeviceImage borrowed(const ImageView& image) {
  return DeviceImage(image.grid, image.type, 1, {image.data, [](const void* /*voxels*/) {}});
}

}  // namespace mixel::compute
