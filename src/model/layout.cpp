#include "model/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "mixel/error.hpp"
#include "support/pack_flags.hpp"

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

/// The mask in one plane of the grid.
struct MaskPlane {
  /// [y][column of the whole grid]
  std::vector<std::uint16_t> bits;
  Extent x, y;
  std::size_t strips = 0;
  std::size_t voxels = 0;
  std::size_t non_finite = 0;
};

void flag_wanted(const Input& input, std::size_t first, std::size_t count, std::uint8_t* flags) {
  if (input.mask) {
    input.mask->visit([=](const auto* voxels) {
      for (std::size_t x = 0; x < count; ++x) flags[x] = static_cast<float>(voxels[first + x]) > 0.5F;
    });
  } else {
    input.channels[0].visit([=](const auto* voxels) {
      for (std::size_t x = 0; x < count; ++x) flags[x] = voxels[first + x] != 0;
    });
  }
}

/// Returns how many flags it cleared.
unsigned unflag_non_finite(const ImageView& image, std::size_t first, std::size_t count,
                           std::uint8_t* flags) {
  return image.visit([=]<class T>(const T* voxels) {
    unsigned cleared = 0;
    if constexpr (std::is_floating_point_v<T>) {
      for (std::size_t x = 0; x < count; ++x) {
        const std::uint8_t finite = std::abs(voxels[first + x]) <= std::numeric_limits<float>::max();
        cleared += flags[x] & ~finite;
        flags[x] &= finite;
      }
    }
    return cleared;
  });
}

MaskPlane scan_plane(const Input& input, std::size_t z, int grid_columns) {
  const auto& size = input.channels[0].grid.size;
  MaskPlane plane;
  plane.bits.resize(size[1] * grid_columns);
  std::vector<std::uint8_t> flags(grid_columns * strip_voxels);
  for (int y = 0; y < static_cast<int>(size[1]); ++y) {
    const std::size_t first = (z * size[1] + y) * size[0];
    flag_wanted(input, first, size[0], flags.data());
    if (std::memchr(flags.data(), 1, size[0]) == nullptr) continue;
    for (const ImageView& image : input.channels) {
      plane.non_finite += unflag_non_finite(image, first, size[0], flags.data());
    }
    for (int column = 0; column < grid_columns; ++column) {
      const int x = column * strip_voxels;
      const auto bits = support::pack_flags<std::uint16_t>(&flags[x]);
      if (bits == 0) continue;
      plane.bits[y * grid_columns + column] = bits;
      plane.x.include(x + std::countr_zero(bits), x + strip_voxels - 1 - std::countl_zero(bits));
      plane.y.include(y, y);
      plane.voxels += std::popcount(bits);
      ++plane.strips;
    }
  }
  return plane;
}

void measure_extents(const std::vector<MaskPlane>& planes, Layout& layout) {
  std::array<Extent, 3> extents;
  for (int z = 0; const MaskPlane& plane : planes) {
    extents[0].include(plane.x.low, plane.x.high);
    extents[1].include(plane.y.low, plane.y.high);
    if (plane.voxels > 0) extents[2].include(z, z);
    layout.mask_voxels += plane.voxels;
    layout.non_finite_voxels += plane.non_finite;
    ++z;
  }
  if (layout.mask_voxels == 0) return;
  for (int a = 0; a < 3; ++a) {
    layout.axes[a] = {extents[a].low, extents[a].high - extents[a].low + 1, layout.grid.spacing_mm[a]};
  }
  layout.left = extents[0].low / strip_voxels * strip_voxels;
  layout.columns = (extents[0].high - layout.left) / strip_voxels + 1;
}

/// Stores the strips of planes [low, high) from `next` on, and returns the blocks of each cell there.
std::vector<std::vector<Block>> fill_layer(const std::vector<MaskPlane>& planes, int low, int high,
                                           std::uint32_t next, Layout& layout) {
  const std::vector<int> y_edges = layout.axes[1].cell_edges();
  const std::size_t grid_columns = planes[0].bits.size() / layout.grid.size[1];
  for (int z = low; z < high; ++z)
    layout.strip_at[z].assign(layout.axes[1].size * layout.columns, Layout::no_strip);
  std::vector<std::vector<Block>> cells(y_edges.size() - 1);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    for (int column = 0; column < layout.columns; ++column) {
      const std::uint32_t first_strip = next;
      for (int z = low; z < high; ++z) {
        const std::uint16_t* bits =
            &planes[layout.axes[2].first + z].bits[layout.left / strip_voxels + column];
        for (int y = y_edges[cell]; y < y_edges[cell + 1]; ++y) {
          const std::uint16_t inside = bits[(layout.axes[1].first + y) * grid_columns];
          if (inside == 0) continue;
          layout.strips[next] = {std::uint16_t(y), std::uint16_t(z)};
          layout.inside[next] = inside;
          layout.strip_at[z][y * layout.columns + column] = next++;
        }
      }
      if (next == first_strip) continue;
      const Strip corner{std::uint16_t(y_edges[cell]), std::uint16_t(low)};
      cells[cell].push_back({first_strip, next, std::uint32_t(column * strip_voxels), corner});
    }
  }
  return cells;
}

[[noreturn]] void refuse_empty(const Input& input, const Layout& layout) {
  const std::string counts = "0 of " + std::to_string(layout.grid.voxels()) + " voxels, 0 distinct values";
  if (layout.non_finite_voxels > 0) {
    throw InputError("empty_mask",
                     "nothing to segment (" + counts + "): every voxel in the mask is NaN or infinite");
  }
  if (input.mask)
    throw InputError("empty_mask",
                     "the mask is empty (" + counts + "); its voxels must be above 0.5 in the brain");
  throw InputError("empty_mask", "the image is blank, so the mask is empty (" + counts +
                                     "); check that it is the right file");
}

}  // namespace

Layout lay_out(const Input& input, const support::Workers& workers) {
  Layout layout;
  layout.grid = input.channels[0].grid;
  const int grid_columns = static_cast<int>((layout.grid.size[0] + strip_voxels - 1) / strip_voxels);
  std::vector<MaskPlane> planes(layout.grid.size[2]);
  workers.for_each(planes.size(), [&](std::size_t z) { planes[z] = scan_plane(input, z, grid_columns); });
  measure_extents(planes, layout);
  if (layout.mask_voxels == 0) refuse_empty(input, layout);

  const Axis& depth = layout.axes[2];
  std::vector<std::size_t> strips_before(depth.size + 1);
  for (int z = 0; z < depth.size; ++z)
    strips_before[z + 1] = strips_before[z] + planes[depth.first + z].strips;
  layout.strips.resize(strips_before.back());
  layout.inside.resize(strips_before.back());
  layout.strip_at.resize(depth.size);

  const std::vector<int> z_edges = depth.cell_edges();
  std::vector<std::vector<std::vector<Block>>> layers(z_edges.size() - 1);
  workers.for_each(layers.size(), [&](std::size_t i) {
    layers[i] = fill_layer(planes, z_edges[i], z_edges[i + 1], strips_before[z_edges[i]], layout);
  });
  for (const auto& layer : layers) {
    for (const auto& cell : layer) {
      layout.cell_blocks.push_back(layout.blocks.size());
      layout.blocks.insert(layout.blocks.end(), cell.begin(), cell.end());
    }
  }
  layout.cell_blocks.push_back(layout.blocks.size());
  return layout;
}

}  // namespace mixel::model
