#include "extraction/morphology.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixel::extraction {
namespace {

constexpr std::uint8_t out_of_reach = 255;

/// Lowers squared distances to those by way of the cells that lie `step` away.
MIXEL_WIDE_VECTORS void relax(std::uint8_t* to, const std::uint8_t* from, int count, int step) {
  const auto cost = static_cast<std::uint8_t>(step * step);
  const auto most = static_cast<std::uint8_t>(out_of_reach - cost);
  for (int i = 0; i < count; ++i)
    to[i] = std::min(to[i], static_cast<std::uint8_t>(std::min(from[i], most) + cost));
}

MIXEL_WIDE_VECTORS void unite(Region::Word* to, const Region::Word* with, int count) {
  for (int i = 0; i < count; ++i) to[i] |= with[i];
}

/// By one cell along x, in a plane that has a spare word at each end. `starts` is 1 in each row's first word.
MIXEL_WIDE_VECTORS void widen(const Region::Word* from, const Region::Word* starts, int count,
                              Region::Word* to) {
  constexpr int top = Region::word_bits - 1;
  for (int i = 1; i <= count; ++i) {
    to[i] = from[i] | from[i] << 1 | from[i] >> 1 | (from[i - 1] >> top & ~starts[i]) |
            (from[i + 1] & ~starts[i + 1]) << top;
  }
}

/// A column of the ball along z, which stands for all from there towards x = 0.
struct Column {
  int y;
  int half_height;
};

/// For each x from 0 on, those that reach farther than the next x's.
std::vector<std::vector<Column>> columns_of_ball(int squared_radius) {
  const auto half_height = [&](int x, int y) {
    const int left = squared_radius - x * x - y * y;
    return left < 0 ? -1 : static_cast<int>(std::sqrt(left));
  };
  const int reach = half_height(0, 0);
  std::vector<std::vector<Column>> columns(reach + 1);
  for (int x = 0; x <= reach; ++x) {
    for (int y = -reach; y <= reach; ++y) {
      if (half_height(x, y) > half_height(x + 1, y)) columns[x].push_back({y, half_height(x, y)});
    }
  }
  return columns;
}

/// Along one axis, whose cells are `stride` apart in a run of them.
MIXEL_WIDE_VECTORS void blur_run(const float* from, int stride, int run, float side, float* to) {
  const float centre = 1 - 2 * side;
  if (run == stride) std::copy_n(from, run, to);
  if (run == stride) return;
  for (int i = 0; i < stride; ++i) to[i] = centre * from[i] + side * (from[i] + from[i + stride]);
  for (int i = stride; i < run - stride; ++i)
    to[i] = centre * from[i] + side * (from[i - stride] + from[i + stride]);
  for (int i = run - stride; i < run; ++i) to[i] = centre * from[i] + side * (from[i - stride] + from[i]);
}

}  // namespace

Field distance_to(const Region& region, float reach_mm) {
  // Short reaches make a plain search along each axis, on bytes, the fastest way. With a gap after each row,
  // all rows can be searched as one long one.
  const int reach = static_cast<int>(reach_mm / cell_mm);
  Box box = region.box;
  box.size[0] += reach;
  Volume<std::uint8_t> members(box, out_of_reach);
  set_where(reframed(region, box), members, [](int) { return 0; });
  std::array<float, out_of_reach + 1> mm{};
  for (std::size_t i = 0; i < mm.size(); ++i) mm[i] = cell_mm * std::sqrt(static_cast<float>(i));
  Field distances(region.box);
  const int plane = box.stride(2);
  share_out(box.size[2], [&](int z) {
    std::vector<std::uint8_t> squared(plane, out_of_reach);
    for (int other = std::max(z - reach, 0); other <= std::min(z + reach, box.size[2] - 1); ++other)
      relax(squared.data(), &members[other * plane], plane, other - z);
    for (const int stride : {1, box.stride(1)}) {
      const std::vector<std::uint8_t> before = squared;
      for (int step = 1; step <= reach && step * stride < plane; ++step) {
        relax(squared.data(), &before[step * stride], plane - step * stride, step);
        relax(&squared[step * stride], before.data(), plane - step * stride, step);
      }
    }
    for (int y = 0; y < box.size[1]; ++y) {
      const std::uint8_t* const row = &squared[y * box.size[0]];
      std::transform(row, row + region.box.size[0], &distances[index_of({0, 0, y, z}, region.box)],
                     [&](std::uint8_t cells) { return mm[cells]; });
    }
  });
  return distances;
}

Region dilated(const Region& region, float radius_mm) {
  const float radius = radius_mm / cell_mm;
  const auto columns = columns_of_ball(static_cast<int>(radius * radius));
  const int reach = static_cast<int>(columns.size()) - 1;
  const int plane = region.plane_words();
  std::vector<Region::Word> starts(plane + 2);
  for (int i = 0; i < plane; i += region.row_words) starts[i + 1] = 1;
  Region grown = Region::unfilled(region.box);
  share_out(region.box.size[2], [&](int z) {
    // The region grown along z by each half height, and two planes to widen between.
    std::vector<Region::Word> stacks((reach + 1) * plane + 2 * (plane + 2));
    for (int height = 0; height <= reach; ++height) {
      Region::Word* const stack = &stacks[height * plane];
      if (height > 0) std::copy_n(stack - plane, plane, stack);
      for (const int other : {z - height, z + height}) {
        if (other >= 0 && other < region.box.size[2]) unite(stack, region.row(0, other), plane);
      }
    }
    Region::Word* sum = &stacks[(reach + 1) * plane];
    Region::Word* spare = sum + plane + 2;
    const bool is_empty = std::all_of(sum - plane, sum, std::logical_not());
    for (int x = reach; x >= 0 && !is_empty; --x) {
      widen(sum, starts.data(), plane, spare);
      std::swap(sum, spare);
      for (const auto [y, half_height] : columns[x]) {
        const int shift = std::clamp(y * region.row_words, -plane, plane);
        unite(sum + 1 + std::max(shift, 0), &stacks[half_height * plane + std::max(-shift, 0)],
              plane - std::abs(shift));
      }
    }
    std::copy_n(sum + 1, plane, grown.row(0, z));
    grown.clear_spare_bits(z);
  });
  return grown;
}

Region eroded(const Region& region, float radius_mm) {
  return complement(dilated(complement(region), radius_mm));
}

Field blurred(const Field& field, float side) {
  const Box& box = field.box;
  const int plane = box.stride(2);
  const float centre = 1 - 2 * side;
  Field result(box);
  share_out(box.size[2], [&](int z) {
    const float* const here = &field[z * plane];
    const float* const below = z > 0 ? here - plane : here;
    const float* const above = z + 1 < box.size[2] ? here + plane : here;
    float* const out = &result[z * plane];
    for (int i = 0; i < plane; ++i) out[i] = centre * here[i] + side * (below[i] + above[i]);
    Values<float> along_y(plane);
    blur_run(out, box.size[0], plane, side, along_y.data());
    for (int row = 0; row < plane; row += box.size[0])
      blur_run(&along_y[row], 1, box.size[0], side, out + row);
  });
  return result;
}

}  // namespace mixel::extraction
