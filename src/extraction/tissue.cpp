#include "extraction/tissue.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// The cost of cutting across one face in grey matter; the other costs are shares of it.
constexpr float full_bond = 1000;
constexpr float certain = 100;

constexpr int way_levels = 100;
using Levels = Volume<std::uint8_t>;

/// Raises each cell of a row to its brightest neighbour, but not above its own limit. Returns whether any
/// rose.
bool raise_row(Levels& way, const Levels& limits, int first, std::vector<std::uint8_t>& raised) {
  std::uint8_t* const here = &way[first];
  const std::uint8_t* const limit = &limits[first];
  const int length = way.box.size[0];
  const int plane = way.box.stride(2);
  for (bool rose = false;; rose = true) {
    fill_with(raised.data(), 0, length, [=](int x) {
      const std::uint8_t along = std::max(std::max(here[x - 1], here[x + 1]), here[x]);
      const std::uint8_t beside =
          std::max(std::max(here[x - length], here[x + length]), std::max(here[x - plane], here[x + plane]));
      return std::min(limit[x], std::max(along, beside));
    });
    if (std::equal(raised.begin(), raised.end(), here)) return rose;
    std::ranges::copy(raised, here);
  }
}

/// For each cell, the darkest point of the brightest way there from white matter. `allowed` must leave the
/// block's faces out.
Levels brightest_way(const FlatHead& head, const Region& allowed) {
  const Box& box = allowed.box;
  Levels limits(box, 0);
  Levels way(box, 0);
  set_where(allowed, limits, [&](int i) { return static_cast<int>(way_levels * ramp(head.image[i], 0, 1)); });
  for (Levels* const levels : {&limits, &way})
    set_where(head.white & allowed, *levels, [](int) { return way_levels; });
  const int rows = box.size[1];
  std::vector<std::uint8_t> stale(rows * box.size[2], 1);
  // It reads one plane beyond those that it writes.
  const auto settle = [&](int first, int end) {
    std::vector<std::uint8_t> raised(box.size[0]);
    const int low = (first + 1) * rows;
    const int high = (end - 1) * rows;
    for (bool upwards = true, changed = true; std::exchange(changed, false); upwards = !upwards) {
      for (int k = low; k < high; ++k) {
        const int row = upwards ? k : low + high - 1 - k;
        if (std::exchange(stale[row], 0) == 0 || !raise_row(way, limits, row * box.size[0], raised)) continue;
        for (const int step : {-rows, -1, 1, rows}) stale[row + step] = 1;
        changed = true;
      }
    }
  };
  in_growing_slabs(box.size[2], settle, [&](int first, int /*seam*/, int end) { settle(first, end); });
  return way;
}

/// The core with the thin blades of white matter that run from it into the gyri.
Region skeleton(const FlatHead& head) {
  const float darkest = head.grey + 0.6F * (1 - head.grey);
  const Region bright =
      where(head.image.box, [&](int i) { return (head.image[i] > darkest) & (head.image[i] < 1.15F); });
  return connected_to(bright & dilated(head.white, 12), head.white) | dilated(head.core, cell_mm);
}

Volume<std::int32_t> preferences(const FlatHead& head) {
  const Region near = dilated(head.core, reach_from_core_mm) & head.in_view;
  const Levels way = brightest_way(head, near);
  const Field away = distance_to(skeleton(head), 14);
  const auto preference = [&](int i) {
    const float tissue = ramp(head.greyness(i), 0.3F, 0.7F);
    const float cortex = tissue * ramp(away[i], 8, 3);
    const float remote = ramp(away[i], 5, 14);
    // From white matter outwards the brain only darkens. What is brighter again lies behind CSF or bone.
    const float darkest = (static_cast<float>(way[i]) + (way[i] > 0 ? 0.5F : 0)) / way_levels;
    const float rise = std::min(std::max(head.image[i] - darkest - 0.03F, 0.0F), 2.0F);
    return 0.15F * cortex - 0.3F * (1 - tissue) - 0.05F * remote - 3 * rise;
  };
  Volume<std::int32_t> all(near.box, -certain * full_bond);
  set_where(near & head.white, all, [](int) { return certain * full_bond; });
  set_where(near - head.white, all, [&](int i) { return full_bond * preference(i); });
  return all;
}

}  // namespace

Region cut_out_tissue(const FlatHead& head) {
  const Box& box = head.image.box;
  CutCosts costs{preferences(head), {}};
  // One plane more, so that each cell has a next one.
  Volume<std::int16_t> hold({box.first, {box.size[0], box.size[1], box.size[2] + 1}}, 0);
  set_where(head.in_view, hold, [&](int i) {
    const float light = ramp(head.greyness(i), 0.4F, 1.1F);
    return full_bond * (0.02F + light * light);
  });
  for (int axis = 0; axis < 3; ++axis)
    costs.bond[axis] = tabulate<std::int16_t>(
        box, [&, step = box.stride(axis)](int i) { return std::min(hold[i], hold[i + step]); });
  return connected_to(minimum_cut(costs), head.white);
}

}  // namespace mixel::extraction
