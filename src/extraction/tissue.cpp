#include "extraction/tissue.hpp"

#include <algorithm>

#include "extraction/brightest_way.hpp"
#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"

namespace mixel::extraction {
namespace {

/// The cost of cutting across one face in grey matter; the other costs are shares of it.
constexpr float full_bond = 1000;
constexpr float certain = 100;

/// The core with the thin blades of white matter that run from it into the gyri.
Region skeleton(const FlatHead& head) {
  const float darkest = head.grey + 0.6F * (1 - head.grey);
  const Region bright =
      where(head.image.box, [&](int i) { return (head.image[i] > darkest) & (head.image[i] < 1.15F); });
  return connected_to(bright & dilated(head.white, 12), head.white) | dilated(head.core, cell_mm);
}

Volume<std::int32_t> preferences(const FlatHead& head) {
  Region near;
  Volume<std::uint8_t> way;
  Field away;
  side_by_side({[&] {
                  near = dilated(head.core, reach_from_core_mm) & head.in_view;
                  way = brightest_way(head.image, head.white, near);
                },
                [&] { away = distance_to(skeleton(head), 14); }});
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
