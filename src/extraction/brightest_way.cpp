#include "extraction/brightest_way.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace mixel::extraction {
namespace {

using Levels = Volume<std::uint8_t>;

/// Raises each cell to its brightest neighbour, but not above its own limit.
void raise_all(const Levels& from, const Levels& limits, Levels& to) {
  const int row = from.box.stride(1);
  const int plane = from.box.stride(2);
  share_out(from.box.size[2] - 2, [&](int inner) {
    const auto raised = [=, way = from.values.data(), limit = limits.values.data()](int i) {
      const std::uint8_t along = std::max(std::max(way[i - 1], way[i + 1]), way[i]);
      const std::uint8_t beside =
          std::max(std::max(way[i - row], way[i + row]), std::max(way[i - plane], way[i + plane]));
      return std::min(limit[i], std::max(along, beside));
    };
    fill_with(to.plane(inner + 1), (inner + 1) * plane, plane, raised);
  });
}

/// Goes on from the cells that have just risen, the brightest first, within those planes.
void flood(const std::vector<int>& risen, int first_plane, int end_plane, const Levels& limits, Levels& way) {
  if (risen.empty()) return;
  std::vector<std::vector<int>> waiting(way_levels + 1);
  for (const int i : risen) waiting[way[i]].push_back(i);
  const auto steps = way.box.steps();
  const int first = first_plane * steps[5];
  const int end = end_plane * steps[5];
  for (std::uint8_t level = way_levels; level > 0; --level) {
    for (std::size_t next = 0; next < waiting[level].size(); ++next) {
      for (const int step : steps) {
        const int i = waiting[level][next] + step;
        if (i < first || i >= end) continue;
        const std::uint8_t reached = std::min(level, limits[i]);
        if (reached <= way[i]) continue;
        way[i] = reached;
        waiting[reached].push_back(i);
      }
    }
  }
}

/// Raises the cells on both sides of a seam to each other, and returns those that rose.
std::vector<int> raise_across(int seam, const Levels& limits, Levels& way) {
  const int plane = way.box.stride(2);
  std::vector<int> risen;
  for (int upper = seam * plane; upper < (seam + 1) * plane; ++upper) {
    const int lower = upper - plane;
    if (way[lower] == way[upper]) continue;
    const int darker = way[lower] < way[upper] ? lower : upper;
    const std::uint8_t reached = std::min(std::max(way[lower], way[upper]), limits[darker]);
    if (reached > std::exchange(way[darker], reached)) risen.push_back(darker);
  }
  return risen;
}

}  // namespace

Volume<std::uint8_t> brightest_way(const Field& image, const Region& starts, const Region& allowed) {
  // Steps of all cells at once are cheap, and leave the flood only the long and winding ways.
  constexpr int steps_at_once = 32;
  const Box& box = allowed.box;
  Levels limits(box, 0);
  Levels way(box, 0);
  Levels earlier(box, 0);
  set_where(allowed, limits, [&](int i) { return static_cast<int>(way_levels * ramp(image[i], 0, 1)); });
  for (Levels* const levels : {&limits, &way})
    set_where(starts & allowed, *levels, [](int) { return way_levels; });
  for (int step = 0; step < steps_at_once; ++step) {
    raise_all(way, limits, earlier);
    std::swap(way, earlier);
  }
  const Region risen = where(box, [&](int i) { return way[i] != earlier[i]; });
  in_growing_slabs(
      box.size[2],
      [&](int first, int end) {
        std::vector<int> cells;
        for_each_cell(risen, first, end, [&](int i) { cells.push_back(i); });
        flood(cells, first, end, limits, way);
      },
      [&](int first, int seam, int end) { flood(raise_across(seam, limits, way), first, end, limits, way); });
  return way;
}

}  // namespace mixel::extraction
