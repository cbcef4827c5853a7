#include "engine/slabs.hpp"

#include <algorithm>

namespace mixel::engine {

SlabPlan plan_slabs(const model::Layout& layout, const std::function<bool(const SlabPlan&)>& fits) {
  const std::vector<int> edges = layout.axes[2].cell_edges();
  const std::size_t layers = edges.size() - 1;
  const std::size_t cells_per_layer = (layout.cell_blocks.size() - 1) / layers;
  const auto first_strip_of = [&](std::uint32_t block) {
    return block < layout.blocks.size() ? layout.blocks[block].first_strip
                                        : std::uint32_t(layout.strips.size());
  };

  SlabPlan plan;
  for (std::size_t thickness = layers; thickness >= 1; --thickness) {
    plan = {};
    for (std::size_t first = 0; first < layers; first += thickness) {
      const std::size_t end = std::min(layers, first + thickness);
      const std::uint32_t first_block = layout.cell_blocks[first * cells_per_layer];
      const std::uint32_t end_block = layout.cell_blocks[end * cells_per_layer];
      if (first_block == end_block) continue;
      const Slab& slab = plan.slabs.emplace_back(Slab{first_block, end_block, first_strip_of(first_block),
                                                      first_strip_of(end_block), std::uint32_t(edges[first]),
                                                      std::uint32_t(edges[end])});
      plan.strips = std::max<std::size_t>(plan.strips, slab.end_strip - slab.first_strip);
      plan.planes = std::max<std::size_t>(plan.planes, slab.end_plane - slab.first_plane);
    }
    if (fits(plan)) break;
  }
  return plan;
}

}  // namespace mixel::engine
