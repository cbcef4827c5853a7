#include "ops/fill.hpp"

#include <algorithm>

#include "ops/kernels.hpp"

namespace mixel::ops {

using compute::divided_up;
using compute::Int4;
using compute::Range;
using compute::Reach;

DeviceImage zeros(Queue& queue, const Grid& grid, ScalarType type, std::size_t channels) {
  DeviceImage image(grid, type, channels);
  // The host's copy of an image begins as zeros.
  if (queue.is_reference()) return image;
  const std::size_t plane = image.plane_bytes() / 4;
  const std::size_t words = plane * image.planes();
  const Reach planes = compute::reach_of_items(WORDS_PER_BLOCK, plane);
  queue.run(program(), "clear", {divided_up(words, WORDS_PER_BLOCK), 4 * WORDS_PER_BLOCK},
            Int4{int(words), int(plane)}, planes, writes(image, planes));
  return image;
}

void scatter(Queue& queue, const std::vector<Entry>& entries, const DeviceImage& image) {
  if (queue.is_reference()) {
    for (const auto [index, value] : entries) image.values<float>()[index] = value;
    return;
  }
  const std::size_t plane = image.grid.size[0] * image.grid.size[1];
  const Reach listed = compute::reach_of_items(ENTRIES_PER_BLOCK);
  const Reach planes = [&](Range blocks) {
    const Range own = listed(blocks);
    return Range{entries[own.first].index / plane,
                 entries[std::min(own.end, entries.size()) - 1].index / plane + 1};
  };
  queue.run(program(), "scatter", {divided_up(entries.size(), ENTRIES_PER_BLOCK), 12 * ENTRIES_PER_BLOCK},
            Int4{int(entries.size()), int(plane)}, listed, reads(compute::table_of(entries), listed), planes,
            writes(image, planes));
}

}  // namespace mixel::ops
