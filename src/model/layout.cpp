#include "model/layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace mixel::model {
namespace {

struct Extent {
  int low = std::numeric_limits<int>::max();
  int high = -1;

  void include(int from, int to) {
    low = std::min(low, from);
    high = std::max(high, to);
  }
};

/// Sets the axes and the columns, and returns the number of strips.
std::size_t measure_extents(const BitMask& mask, Layout& layout) {
  std::array<Extent, 3> extents;
  std::vector<std::uint16_t> projected(mask.size[0]);
  std::size_t strips = 0;
  const std::uint16_t* words = mask.words.data();
  for (int z = 0; z < mask.size[2]; ++z) {
    for (int y = 0; y < mask.size[1]; ++y, words += mask.size[0]) {
      const std::size_t before = strips;
      for (int column = 0; column < mask.size[0]; ++column) {
        projected[column] |= words[column];
        strips += words[column] != 0 ? 1 : 0;
      }
      if (strips == before) continue;
      extents[1].include(y, y);
      extents[2].include(z, z);
    }
  }
  for (int x = 0; const std::uint16_t bits : projected) {
    if (bits != 0)
      extents[0].include(x + std::countr_zero(bits), x + strip_voxels - 1 - std::countl_zero(bits));
    x += strip_voxels;
  }
  if (strips == 0) return 0;
  for (int a = 0; a < 3; ++a)
    layout.axes[a] = {mask.first[a] + extents[a].low, extents[a].high - extents[a].low + 1,
                      mask.grid.spacing_mm[a]};
  layout.left = layout.axes[0].first / strip_voxels * strip_voxels;
  layout.columns = (layout.axes[0].first + layout.axes[0].size - 1 - layout.left) / strip_voxels + 1;
  return strips;
}

/// Adds the block that begins at `corner` and ends before that row and plane, unless it is empty.
void add_block(const BitMask& mask, const BitMask* excluded, Block corner, int end_y, int end_z,
               Layout& layout) {
  corner.first_strip = layout.strips.size();
  for (int z = corner.z; z < end_z; ++z) {
    std::size_t word =
        mask.word_of(layout.left + int(corner.x), layout.axes[1].first + corner.y, layout.axes[2].first + z);
    for (int y = corner.y; y < end_y; ++y, word += mask.size[0]) {
      if (mask.words[word] == 0) continue;
      const std::uint16_t inside = mask.words[word] & (excluded != nullptr ? ~excluded->words[word] : 0xFFFF);
      const Strip strip{std::uint16_t(corner.x), std::uint16_t(y), std::uint16_t(z), inside};
      layout.strip_at[layout.box_index(strip) / strip_voxels] = std::int32_t(layout.strips.size());
      layout.strips.push_back(strip);
      layout.mask_voxels += inside == 0xFFFF ? strip_voxels : std::popcount(inside);
    }
  }
  corner.end_strip = layout.strips.size();
  if (corner.end_strip > corner.first_strip) layout.blocks.push_back(corner);
}

}  // namespace

std::int32_t Layout::strip_of(int x, int y, int z) const {
  x -= left;
  y -= axes[1].first;
  z -= axes[2].first;
  const bool in_box = unsigned(x) < unsigned(columns * strip_voxels) &&
                      unsigned(y) < unsigned(axes[1].size) && unsigned(z) < unsigned(axes[2].size);
  return in_box ? row(y, z)[x / strip_voxels] : no_strip;
}

const Layer& Layout::layer_of(std::size_t plane) const {
  return *std::ranges::upper_bound(layers, plane, {}, &Layer::end_plane);
}

Layout lay_out(const BitMask& mask, const BitMask* excluded) {
  Layout layout{mask.grid};
  const std::size_t strips = measure_extents(mask, layout);
  if (strips == 0) return layout;
  layout.strips.reserve(strips);
  layout.strip_at.assign(std::size_t(layout.columns) * layout.axes[1].size * layout.axes[2].size,
                         Layout::no_strip);
  const std::vector<int> ys = layout.axes[1].cell_edges();
  const std::vector<int> zs = layout.axes[2].cell_edges();
  for (std::size_t k = 1; k < zs.size(); ++k) {
    const std::size_t first_strip = layout.strips.size();
    for (std::size_t j = 1; j < ys.size(); ++j) {
      layout.cell_blocks.push_back(layout.blocks.size());
      for (int column = 0; column < layout.columns; ++column) {
        const Block corner{0, 0, std::uint32_t(column * strip_voxels), std::uint16_t(ys[j - 1]),
                           std::uint16_t(zs[k - 1])};
        add_block(mask, excluded, corner, ys[j], zs[k], layout);
      }
    }
    layout.layers.push_back({std::size_t(zs[k - 1]), std::size_t(zs[k]), first_strip, layout.strips.size()});
  }
  layout.cell_blocks.push_back(layout.blocks.size());
  return layout;
}

}  // namespace mixel::model
