#include "ops/pack.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ops/kernels.hpp"

namespace mixel::ops {
namespace {

/// Turns the bits of a float into an int that sorts as the float does, and back.
std::int32_t sortable(std::int32_t bits) { return bits < 0 ? bits ^ INT32_MAX : bits; }

void pack_plainly(const model::Layout& layout, const ImageView& scan, int map, const PackedScans& packed) {
  const model::Packed<float> values = packed_values<float>(packed.voxels);
  std::int32_t* const range = &packed.ranges.values<std::int32_t>()[2 * map];
  scan.visit([&](const auto* voxels) {
    for (std::size_t s = 0; s < layout.strips.size(); ++s) {
      for (int lane = 0; lane < STRIP; ++lane) {
        const float value = values.strip(s, map)[lane] =
            layout.strips[s].has(lane)
                ? static_cast<float>(voxels[layout.grid_index(layout.strips[s]) + lane])
                : NAN;
        if (std::isnan(value)) continue;
        range[0] = std::min(range[0], sortable(std::bit_cast<std::int32_t>(value)));
        range[1] = std::max(range[1], sortable(std::bit_cast<std::int32_t>(value)));
      }
    }
  });
}

}  // namespace

Strips::Strips(std::shared_ptr<const model::Layout> laid_out)
    : layout(std::move(laid_out)),
      table({{1, 1, layout->strips.size()}}, ScalarType::uint16, 4, {layout, layout->strips.data()}),
      lookup({{std::size_t(layout->columns), std::size_t(layout->axes[1].size),
               std::size_t(layout->axes[2].size)}},
             ScalarType::int32, 1, {layout, layout->strip_at.data()}) {}

DeviceImage Strips::packed(ScalarType type, std::size_t maps) const {
  return DeviceImage(Grid{{STRIP, maps, count()}}, type);
}

compute::Blocks Strips::blocks(double bytes, double flops) const {
  constexpr double voxels = STRIPS_PER_BLOCK * STRIP;
  return {compute::divided_up(count(), STRIPS_PER_BLOCK), bytes * voxels, flops * voxels};
}

compute::Reach Strips::box_planes(std::size_t margin) const {
  return [this, margin](compute::Range blocks) {
    const compute::Range own = reach(blocks);
    const std::size_t first = layout->layer_of(layout->strips[own.first].z).first_plane;
    return compute::Range{
        first - std::min(first, margin),
        layout->layer_of(layout->strips[std::min(own.end, count()) - 1].z).end_plane + margin};
  };
}

PackedScans pack(Queue& queue, const Strips& strips, const std::vector<DeviceImage>& scans) {
  const model::Layout& layout = *strips.layout;
  PackedScans packed{strips.packed(ScalarType::float32, scans.size()),
                     compute::table_of(std::vector(scans.size(), std::array{INT32_MAX, INT32_MIN}))};
  const compute::Reach scan_planes = [&](compute::Range blocks) {
    const compute::Range own = strips.box_planes()(blocks);
    return compute::Range{layout.axes[2].first + own.first, layout.axes[2].first + own.end};
  };
  for (int map = 0; map < std::ssize(scans); ++map) {
    if (queue.is_reference()) {
      queue.workers().cancel.throw_if_cancelled();
      pack_plainly(layout, scans[map].view(), map, packed);
      continue;
    }
    queue.run(program(), "pack", strips.blocks(voxel_bytes(scans[map]) + 4.5, 2), stored_size(scans[map]),
              compute::Int4{layout.left, layout.axes[1].first, layout.axes[2].first, int(strips.count())},
              compute::Int4{map, int(scans.size())}, strips.reach, reads(strips.table, strips.reach),
              scan_planes, reads(scans[map], scan_planes), writes(packed.voxels, strips.reach),
              writes(packed.ranges));
  }
  return packed;
}

std::vector<std::array<float, 2>> download_ranges(Queue& queue, const PackedScans& packed) {
  std::vector<std::array<float, 2>> ranges;
  for (const auto& [low, high] : queue.download<std::array<std::int32_t, 2>>(packed.ranges))
    ranges.push_back({std::bit_cast<float>(sortable(low)), std::bit_cast<float>(sortable(high))});
  return ranges;
}

}  // namespace mixel::ops
