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
              const auto* strips = layout->row(y, z);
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
        values[i] = layout->strips[strip].has(i) ? value(strip, i, std::exp(values[i])) : outside;
      }
      return values;
    };
  });
}

template <class T>
VoxelMap map_of_shares(const std::shared_ptr<const Layout>& layout, const Packed<T>& shares, int k,
                       float whole) {
  return map_of(layout, 0, [=](int /*y*/, int /*z*/) {
    return [&shares, k, whole](std::size_t strip, int /*x*/) {
      StripValues values{};
      const T* stored = shares.strip(strip, k);
      for (int i = 0; i < strip_voxels; ++i) values[i] = static_cast<float>(stored[i]) / whole;
      return values;
    };
  });
}

}  // namespace

std::vector<double> total_shares(const Packed<std::uint16_t>& shares, const support::Workers& workers) {
  // A lane's sum over so many strips fits 32 bits. The totals are exact, so their order does not matter.
  constexpr std::size_t strips_per_sum = 1 << 14;
  std::vector<double> totals(shares.maps());
  std::mutex merging;
  workers.for_ranges(shares.strips(), strips_per_sum, [&](std::size_t first, std::size_t end) {
    for (int k = 0; k < shares.maps(); ++k) {
      std::array<std::uint32_t, strip_voxels> lanes{};
      for (std::size_t s = first; s < end; ++s)
        std::transform(lanes.begin(), lanes.end(), shares.strip(s, k), lanes.begin(), std::plus());
      const std::scoped_lock lock(merging);
      for (const std::uint32_t lane : lanes) totals[k] += double(lane) / whole_share;
    }
  });
  return totals;
}

std::vector<VoxelMap> share_maps(const Brain& brain, const Packed<std::uint16_t>& shares) {
  std::vector<VoxelMap> maps(shares.maps());
  for (int k = 0; k < shares.maps(); ++k) maps[k] = map_of_shares(brain.layout, shares, k, whole_share);
  return maps;
}

VoxelMap map_of_units(const Brain& brain, const Packed<std::uint16_t>& values, float unit) {
  return map_of_shares(brain.layout, values, 0, unit);
}

VoxelMap part_map(const Brain& brain, const Packed<std::uint8_t>& parts, int part) {
  return map_of_shares(brain.layout, parts, part, whole_part);
}

VoxelMap bias_map(const Brain& brain, const BiasField& field) {
  return map_of_field(brain.layout, 1, field,
                      [](std::size_t /*strip*/, int /*voxel*/, float bias) { return bias; });
}

VoxelMap corrected_map(const Brain& brain, const Packed<float>& raw, int channel, const BiasField& field) {
  const auto origin = static_cast<float>(brain.scales[channel].origin);
  return map_of_field(brain.layout, 0, field,
                      [raw, channel, origin](std::size_t strip, int voxel, float bias) {
                        return (raw.strip(strip, channel)[voxel] - origin) / bias + origin;
                      });
}

}  // namespace mixel::model
