#pragma once

#include <memory>
#include <vector>

#include "compute/queue.hpp"
#include "model/layout.hpp"
#include "model/packed.hpp"

namespace mixel::ops {

/// A layout with its strips on the device. A packed image holds some maps over those strips, with a plane for
/// each strip. Kernels go through it in blocks of STRIPS_PER_BLOCK.
struct Strips {
  explicit Strips(std::shared_ptr<const model::Layout> laid_out);

  std::size_t count() const { return table.planes(); }
  /// With undefined content.
  DeviceImage packed(ScalarType type, std::size_t maps) const;

  /// A launch over all strips, from the cost of a voxel.
  compute::Blocks blocks(double bytes, double flops) const;
  /// The planes of the layout's box that blocks of strips lie in, with `margin` more to each side.
  compute::Reach box_planes(std::size_t margin = 0) const;

  std::shared_ptr<const model::Layout> layout;
  /// Layout::strips, and Layout::strip_at on the grid of the box's columns.
  DeviceImage table;
  DeviceImage lookup;
  /// The strips of a range of blocks, for the table and for every packed image.
  compute::Reach reach = compute::reach_of_items(STRIPS_PER_BLOCK);
};

/// A packed image of the reference's.
template <class T>
model::Packed<T> packed_values(const DeviceImage& image) {
  if (!image) return {};
  return {image.planes(), int(image.grid.size[1]), {image.storage, image.storage->on_host()}};
}

/// A copy of a packed image on the host.
template <class T>
model::Packed<T> download_packed(Queue& queue, const DeviceImage& image) {
  model::Packed<T> copy(image.planes(), int(image.grid.size[1]));
  queue.download(image, copy.data(), {0, image.planes()});
  return copy;
}

struct PackedScans {
  /// Floats, with a map for each scan. They are NaN outside the mask.
  DeviceImage voxels;
  /// The least and the greatest of each map, for download_ranges().
  DeviceImage ranges;
};

/// The scans are on the layout's grid. Without any, both images are empty.
PackedScans pack(Queue& queue, const Strips& strips, const std::vector<DeviceImage>& scans);

std::vector<std::array<float, 2>> download_ranges(Queue& queue, const PackedScans& packed);

}  // namespace mixel::ops
