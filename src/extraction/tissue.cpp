#include "extraction/tissue.hpp"

#include <algorithm>
#include <vector>

#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// The cost of cutting across one face in grey matter; the other costs are shares of it.
constexpr float full_bond = 1000;
constexpr float certain = 100;

/// For each cell, the darkest point of the brightest way there from white matter.
Field brightest_way(const FlatHead& head, const Region& allowed) {
  constexpr int levels = 100;
  const auto steps = head.image.box.steps();
  Field way(head.image.box);
  Region open = allowed;
  std::vector<std::vector<int>> waiting(levels + 1);
  for (int i = 0; i < way.cells(); ++i) {
    if (!head.white[i] || !open[i]) continue;
    waiting[levels].push_back(i);
    open[i] = 0;
  }
  for (int level = levels; level > 0; --level) {
    for (std::size_t next = 0; next < waiting[level].size(); ++next) {
      const int i = waiting[level][next];
      way[i] = (static_cast<float>(level) + 0.5F) / levels;
      for (const int step : steps) {
        if (!open[i + step]) continue;
        open[i + step] = 0;
        waiting[std::min(level, static_cast<int>(levels * ramp(head.image[i + step], 0, 1)))].push_back(i +
                                                                                                        step);
      }
    }
  }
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
  const Field way = brightest_way(head, near);
  const Field away = distance_to(skeleton(head), 14);
  const auto preference = [&](int i) {
    if (!near[i]) return -certain;
    if (head.white[i]) return certain;
    const float tissue = ramp(head.greyness(i), 0.3F, 0.7F);
    const float cortex = tissue * ramp(away[i], 8, 3);
    const float remote = ramp(away[i], 5, 14);
    // From white matter outwards the brain only darkens. What is brighter again lies behind CSF or bone.
    const float rise = std::clamp(head.image[i] - way[i] - 0.03F, 0.0F, 2.0F);
    return 0.15F * cortex - 0.3F * (1 - tissue) - 0.05F * remote - 3 * rise;
  };
  return tabulate<std::int32_t>(near.box, [&](int i) { return full_bond * preference(i); });
}

}  // namespace

Region cut_out_tissue(const FlatHead& head) {
  const Box& box = head.image.box;
  CutCosts costs{preferences(head), {}};
  const auto hold = tabulate<std::int16_t>(box, [&](int i) {
    const float light = ramp(head.greyness(i), 0.4F, 1.1F);
    return head.in_view[i] ? full_bond * (0.02F + light * light) : 0;
  });
  for (int axis = 0; axis < 3; ++axis) {
    const int step = box.stride(axis);
    costs.bond[axis] = Volume<std::int16_t>(box);
    for (int i = 0; i + step < hold.cells(); ++i) costs.bond[axis][i] = std::min(hold[i], hold[i + step]);
  }
  return connected_to(minimum_cut(costs), head.white);
}

}  // namespace mixel::extraction
