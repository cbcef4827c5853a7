#include "compute/slabs.hpp"

#include <algorithm>

namespace mixel::compute {

SlabPlan plan_slabs(const std::vector<Slab>& layers, const std::function<bool(const SlabPlan&)>& fits) {
  SlabPlan plan;
  for (std::size_t thickness = layers.size(); thickness >= 1; --thickness) {
    plan = {};
    for (std::size_t first = 0; first < layers.size(); first += thickness) {
      const Slab& front = layers[first];
      const Slab& back = layers[std::min(layers.size(), first + thickness) - 1];
      if (front.first_block == back.end_block) continue;
      plan.slabs.push_back({front.first_block, back.end_block, front.first_strip, back.end_strip,
                            front.first_plane, back.end_plane});
      plan.strips = std::max<std::size_t>(plan.strips, back.end_strip - front.first_strip);
      plan.planes = std::max<std::size_t>(plan.planes, back.end_plane - front.first_plane);
    }
    if (fits(plan)) break;
  }
  return plan;
}

}  // namespace mixel::compute
