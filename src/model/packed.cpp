#include "model/packed.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace mixel::model {
namespace {

template <class T>
void pack_block(const T* voxels, const Layout& layout, const Block& block, const Packed<float>& packed,
                int map) {
  constexpr std::uint16_t whole_strip = 0xFFFF;
  for (std::uint32_t s = block.first_strip; s < block.end_strip; ++s) {
    const T* from = voxels + layout.grid_index(block, layout.strips[s]);
    float* to = packed.strip(s, map);
    const std::uint16_t inside = layout.inside[s];
    if (inside == whole_strip) {
      std::copy_n(from, strip_voxels, to);
      continue;
    }
    std::fill_n(to, strip_voxels, std::numeric_limits<float>::quiet_NaN());
    for (unsigned left = inside; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      to[lane] = static_cast<float>(from[lane]);
    }
  }
}

}  // namespace

Packed<float> pack(const std::vector<ImageView>& images, const Layout& layout,
                   const support::Workers& workers) {
  if (images.empty()) return {};
  Packed<float> packed(layout.strips.size(), static_cast<int>(images.size()));
  constexpr std::size_t blocks_per_task = 32;
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    for (int map = 0; map < packed.maps(); ++map) {
      images[map].visit([&](const auto* voxels) {
        for (std::size_t b = first; b < end; ++b) pack_block(voxels, layout, layout.blocks[b], packed, map);
      });
    }
  });
  return packed;
}

}  // namespace mixel::model
