#include "model/unpack.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numeric>

#include "model/voxel_work.hpp"

namespace mixel::model {
namespace {

using StripValues = std::array<float, strip_voxels>;

/// A map that is `outside` but for the strips. `open_row(y, z)` gives a function of a strip and its x that
/// returns the strip's values.
template <class OpenRow>
VoxelMap map_of(const std::shared_ptr<const Layout>& layout, float outside, const OpenRow& open_row) {
  return {layout->grid.voxels(), [=](std::size_t first, std::size_t count, float* out) {
            // A constant 0 becomes a memset, which is several times as quick.
            outside == 0 ? std::fill_n(out, count, 0.0F) : std::fill_n(out, count, outside);
            const std::size_t width = layout->grid.size[0];
            const std::size_t end = first + count;
            for (std::size_t row = first / width; row * width < end; ++row) {
              const int y = static_cast<int>(row % layout->grid.size[1]) - layout->axes[1].first;
              const int z = static_cast<int>(row / layout->grid.size[1]) - layout->axes[2].first;
              if (y < 0 || y >= layout->axes[1].size || z < 0 || z >= layout->axes[2].size) continue;
              const auto* strips = &layout->strip_at[z][y * layout->columns];
              const auto values_of = open_row(y, z);
              for (int column = 0; column < layout->columns; ++column) {
                const std::size_t begin = row * width + layout->left + column * strip_voxels;
                const std::size_t from = std::max(begin, first);
                const std::size_t to = std::min({begin + strip_voxels, end, (row + 1) * width});
                if (strips[column] == Layout::no_strip || from >= to) continue;
                const StripValues values = values_of(strips[column], column * strip_voxels);
                float* const into = out + (from - first);
                to - from == strip_voxels ? std::copy_n(values.begin(), strip_voxels, into)
                                          : std::copy_n(&values[from - begin], to - from, into);
              }
            }
          }};
}

/// A map of `value(strip, voxel, field there)`.
template <class Value>
VoxelMap map_of_field(const std::shared_ptr<const Layout>& layout, float outside, const BiasField& field,
                      Value value) {
  return map_of(layout, outside, [=](int y, int z) {
    const BiasField::Row row = field.row(layout->axes[1].coordinate(y), layout->axes[2].coordinate(z));
    return [&layout, &value, outside, row](std::size_t strip, int x) {
      StripValues values{};
      for (int i = 0; i < strip_voxels; ++i)
        values[i] = BiasField::log_field(row, layout->x_coordinate(x + i));
      for (int i = 0; i < strip_voxels; ++i) {
        values[i] = (layout->inside[strip] >> i & 1) != 0 ? value(strip, i, std::exp(values[i])) : outside;
      }
      return values;
    };
  });
}

template <class T>
VoxelMap map_of_shares(const Brain& brain, const Packed<T>& shares, int k, float whole) {
  return map_of(brain.layout, 0, [=, &layout = *brain.layout](int y, int z) {
    for (int column = 0; column < layout.columns; ++column)
      shares.prefetch(layout.strip_ahead(z, y * layout.columns + column), k);
    return [&shares, k, whole](std::size_t strip, int /*x*/) {
      StripValues values{};
      const T* stored = shares.strip(strip, k);
      for (int i = 0; i < strip_voxels; ++i) values[i] = static_cast<float>(stored[i]) / whole;
      return values;
    };
  });
}

}  // namespace

void unpack_labels(const Layout& layout, const Packed<std::uint8_t>& labels,
                   std::vector<std::uint8_t>& grid_labels, const support::Workers& workers) {
  constexpr std::size_t blocks_per_task = 64;
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    for (std::size_t b = first; b < end; ++b) {
      const Block& block = layout.blocks[b];
      const std::size_t count =
          std::min<std::size_t>(strip_voxels, layout.grid.size[0] - layout.left - block.x);
      for (std::size_t s = block.first_strip; s < block.end_strip; ++s) {
        std::copy_n(labels.strip(s), count, &grid_labels[layout.grid_index(block, layout.strips[s])]);
      }
    }
  });
}

std::vector<double> total_shares(const Packed<std::uint16_t>& shares, const support::Workers& workers) {
  // Few enough that a lane's sum fits 32 bits. The totals are exact, so their order does not matter.
  constexpr std::size_t strips_per_total = 4096;
  std::vector<double> totals(shares.maps());
  std::mutex merging;
  workers.for_ranges(shares.strips(), strips_per_total, [&](std::size_t first, std::size_t end) {
    std::array<std::uint32_t, max_tissues * strip_voxels> lanes{};
    for (std::size_t s = first; s < end; ++s) {
      const std::uint16_t* values = shares.strip(s);
      for (int i = 0; i < shares.maps() * strip_voxels; ++i) lanes[i] += values[i];
    }
    const std::scoped_lock lock(merging);
    for (int i = 0; i < shares.maps() * strip_voxels; ++i)
      totals[i / strip_voxels] += double(lanes[i]) / whole_share;
  });
  return totals;
}

std::vector<VoxelMap> share_maps(const Brain& brain, const Packed<std::uint16_t>& shares) {
  std::vector<VoxelMap> maps(shares.maps());
  for (int k = 0; k < shares.maps(); ++k) maps[k] = map_of_shares(brain, shares, k, whole_share);
  return maps;
}

VoxelMap part_map(const Brain& brain, const Packed<std::uint8_t>& parts, int part) {
  return map_of_shares(brain, parts, part, whole_part);
}

VoxelMap bias_map(const Brain& brain, const BiasField& field) {
  return map_of_field(brain.layout, 1, field,
                      [](std::size_t /*strip*/, int /*voxel*/, float bias) { return bias; });
}

VoxelMap corrected_map(const Brain& brain, int channel, const BiasField& field) {
  const auto origin = static_cast<float>(brain.scales[channel].origin);
  return map_of_field(brain.layout, 0, field,
                      [raw = brain.intensities, channel, origin](std::size_t strip, int voxel, float bias) {
                        return (raw.strip(strip, channel)[voxel] - origin) / bias + origin;
                      });
}

}  // namespace mixel::model
