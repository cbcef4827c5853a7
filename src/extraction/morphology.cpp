#include "extraction/morphology.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

namespace mixel::extraction {
namespace {

constexpr std::uint8_t out_of_reach = 255;

/// Squared distances in cells. Short reaches make a plain search along each axis, on bytes, the fastest way.
Volume<std::uint8_t> squared_distance(const Region& region, int reach) {
  // With a gap after each row, all rows can be searched as one long one.
  Box box = region.box;
  box.size[0] += reach;
  auto nearest = reframed(region, box);
  for (std::uint8_t& value : nearest.values) value = value ? 0 : out_of_reach;
  Volume<std::uint8_t> before;
  for (int axis = 0; axis < 3; ++axis) {
    before = nearest;
    const int stride = box.stride(axis);
    const int run = stride * box.size[axis] * (axis == 0 ? box.size[1] : 1);
    for (int start = 0; start < box.cells(); start += run) {
      const std::uint8_t* const from = &before[start];
      std::uint8_t* const to = &nearest[start];
      for (int step = 1; step <= std::min(reach, box.size[axis] - 1); ++step) {
        const auto cost = static_cast<std::uint8_t>(step * step);
        const auto most = static_cast<std::uint8_t>(out_of_reach - cost);
        const auto relax = [=](std::uint8_t own, std::uint8_t other) {
          return std::min(own, static_cast<std::uint8_t>(std::min(other, most) + cost));
        };
        const int shift = step * stride;
        for (int i = 0; i < run - shift; ++i) to[i] = relax(to[i], from[i + shift]);
        for (int i = shift; i < run; ++i) to[i] = relax(to[i], from[i - shift]);
      }
    }
  }
  return reframed(nearest, region.box);
}

/// The first member at or after `from`, or the number of cells.
int next_member(const Region& region, int from) {
  const std::uint8_t* const all = region.values.data();
  const void* const found = std::memchr(all + from, 1, region.cells() - from);
  return found ? static_cast<int>(static_cast<const std::uint8_t*>(found) - all) : region.cells();
}

/// Takes the part that holds `start` out of `remaining`, whose faces must be empty, and lists it.
std::vector<int> take_part(Region& remaining, int start) {
  const auto steps = remaining.box.steps();
  std::vector<int> part{start};
  remaining[start] = 0;
  for (std::size_t next = 0; next < part.size(); ++next) {
    for (const int step : steps) {
      const int neighbour = part[next] + step;
      if (!remaining[neighbour]) continue;
      remaining[neighbour] = 0;
      part.push_back(neighbour);
    }
  }
  return part;
}

}  // namespace

int count(const Region& region) { return std::accumulate(region.values.begin(), region.values.end(), 0); }

Region complement(const Region& region) {
  return where(region.box, [&](int i) { return !region[i]; });
}

Region operator&(const Region& a, const Region& b) {
  return where(a.box, [&](int i) { return a[i] & b[i]; });
}

Region operator|(const Region& a, const Region& b) {
  return where(a.box, [&](int i) { return a[i] | b[i]; });
}

Region operator-(const Region& a, const Region& b) {
  return where(a.box, [&](int i) { return a[i] > b[i]; });
}

Box bounds(const Region& region) {
  constexpr int huge = std::numeric_limits<int>::max();
  Cell low{huge, huge, huge};
  Cell high{-huge, -huge, -huge};
  const int width = region.box.size[0];
  for (int first = next_member(region, 0); first < region.cells();) {
    const int row_end = (first / width + 1) * width;
    int last = row_end - 1;
    while (!region[last]) --last;
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], region.box.cell(first)[axis]);
      high[axis] = std::max(high[axis], region.box.cell(last)[axis]);
    }
    first = next_member(region, row_end);
  }
  if (low[0] == huge) return {};
  return {low, {high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1}};
}

Field distance_to(const Region& region, float reach_mm) {
  const auto squared = squared_distance(region, static_cast<int>(reach_mm / cell_mm));
  std::array<float, out_of_reach + 1> mm{};
  for (std::size_t i = 0; i < mm.size(); ++i) mm[i] = cell_mm * std::sqrt(static_cast<float>(i));
  return tabulate<float>(region.box, [&](int i) { return mm[squared[i]]; });
}

Region dilated(const Region& region, float radius_mm) {
  const float radius = radius_mm / cell_mm;
  const auto squared = squared_distance(region, static_cast<int>(radius));
  const auto limit = static_cast<std::uint8_t>(radius * radius);
  return where(region.box, [&](int i) { return squared[i] <= limit; });
}

Region eroded(const Region& region, float radius_mm) {
  return complement(dilated(complement(region), radius_mm));
}

std::vector<std::vector<int>> components(const Region& region) {
  Region remaining = reframed(region, region.box.grown(1));
  std::vector<std::vector<int>> parts;
  for (int i = next_member(remaining, 0); i < remaining.cells(); i = next_member(remaining, i)) {
    parts.push_back(take_part(remaining, i));
    for (int& member : parts.back()) member = region.box.index(remaining.box.cell(member));
  }
  std::ranges::stable_sort(parts, [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return parts;
}

Region region_of(const Box& box, const std::vector<int>& indices) {
  Region region(box);
  for (const int i : indices) region[i] = 1;
  return region;
}

Region largest_component(const Region& region) {
  const auto parts = components(region);
  return parts.empty() ? region : region_of(region.box, parts.front());
}

Region connected_to(const Region& region, const Region& seeds) {
  Region remaining = reframed(region, region.box.grown(1));
  const Region starts = reframed(seeds, remaining.box);
  for (int i = next_member(starts, 0); i < starts.cells(); i = next_member(starts, i + 1))
    if (remaining[i]) take_part(remaining, i);
  return region - reframed(remaining, region.box);
}

Region filled(const Region& region) {
  const Box around = bounds(region).grown(1);
  Region holes = reframed(complement(reframed(region, around)), around.grown(1));
  take_part(holes, holes.box.index(around.first));
  return region | reframed(holes, region.box);
}

Field blurred(Field field, float side) {
  const Box box = field.box;
  const float centre = 1 - 2 * side;
  Field result(box);
  for (int axis = 0; axis < 3; ++axis) {
    if (box.size[axis] < 2) continue;
    const int stride = box.stride(axis);
    const int run = stride * box.size[axis];
    for (int start = 0; start < box.cells(); start += run) {
      const float* const from = &field[start];
      float* const to = &result[start];
      for (int i = 0; i < stride; ++i) to[i] = centre * from[i] + side * (from[i] + from[i + stride]);
      for (int i = stride; i < run - stride; ++i)
        to[i] = centre * from[i] + side * (from[i - stride] + from[i + stride]);
      for (int i = run - stride; i < run; ++i) to[i] = centre * from[i] + side * (from[i - stride] + from[i]);
    }
    std::swap(field, result);
  }
  return field;
}

Field as_field(const Region& region) {
  return tabulate<float>(region.box, [&](int i) { return region[i]; });
}

}  // namespace mixel::extraction
