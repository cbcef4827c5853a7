#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "mixel/image.hpp"

namespace mixel::compute {

/// Where the bytes of an image are. Each of the two copies is current if it is set. With neither, the content
/// is undefined.
struct Storage {
  std::size_t bytes = 0;
  std::shared_ptr<const device::Buffer> buffer = {};
  std::shared_ptr<void> host = {};
  /// The arena's count of launches when it last used these bytes, or 0. They can serve only one arena.
  std::uint64_t last_use = 0;

  /// The host's copy, of an image that is not on a device. It is made of zeros if there is none.
  std::byte* on_host();
};

/// Voxels that kernels work on, with their grid. Copies share the voxels.
///
/// An image goes to the device when a kernel first needs it, and stays there unless memory runs short. Each
/// of its planes lies in one piece, so that a large image can stream through in slabs. A table is an image
/// with one element in each plane.
///
///     const DeviceImage scan = compute::borrowed(view);
///     const DeviceImage cells = ops::shrink(queue, scan, 4);
///     const std::vector<float> values = queue.download<float>(cells);
struct DeviceImage {
  /// An empty image, which is a null pointer to a kernel.
  DeviceImage() = default;
  /// Its content is undefined, unless `voxels` holds it.
  explicit DeviceImage(const Grid& voxel_grid, ScalarType value_type = ScalarType::float32,
                       std::size_t values_per_voxel = 1, const std::shared_ptr<const void>& voxels = {});

  explicit operator bool() const { return storage != nullptr; }
  std::size_t planes() const { return grid.size[2]; }
  std::size_t plane_bytes() const;
  std::size_t bytes() const { return plane_bytes() * planes(); }

  /// These two are for an image that no kernel has written: the references', or one that was made from the
  /// host's voxels. An empty image has no values.
  template <class T>
  std::span<T> values() const {
    return {storage ? reinterpret_cast<T*>(storage->on_host()) : nullptr, bytes() / sizeof(T)};
  }
  ImageView view() const { return {storage->on_host(), type, grid}; }

  Grid grid;
  ScalarType type = ScalarType::float32;
  std::size_t channels = 1;
  std::shared_ptr<Storage> storage;
};

/// The caller's voxels, which no kernel may write, and which must outlive every queue that uses them.
DeviceImage borrowed(const ImageView& image);

/// An image that takes over those values, which are `channels` of that type for each voxel.
template <class T>
DeviceImage image_of(const Grid& grid, std::vector<T> values, ScalarType type, std::size_t channels) {
  const auto kept = std::make_shared<std::vector<T>>(std::move(values));
  return DeviceImage(grid, type, channels, {kept, kept->data()});
}

template <class T>
DeviceImage image_of(const Grid& grid, std::vector<T> values) {
  return image_of(grid, std::move(values), scalar_type_of<T>(), 1);
}

/// A table with undefined content.
template <class T>
DeviceImage blank_table(std::size_t elements) {
  return DeviceImage(Grid{{1, 1, elements}}, ScalarType::uint8, sizeof(T));
}

template <class T>
DeviceImage table_of(std::vector<T> elements) {
  const Grid grid{{1, 1, elements.size()}};
  return image_of(grid, std::move(elements), ScalarType::uint8, sizeof(T));
}

}  // namespace mixel::compute

namespace mixel {
using compute::DeviceImage;
}
