#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "extraction/region.hpp"

// The parts into which a region falls, where cells are joined by their faces.
namespace mixel::extraction {

struct Part {
  /// In memory order.
  std::vector<Run> runs;
  int cells = 0;
};

/// The largest first.
std::vector<Part> components(const Region& region,
                             std::size_t most = std::numeric_limits<std::size_t>::max());
void add(const Part& part, Region& region);
Region largest_component(const Region& region);
/// The parts of `region` that hold a member of `seeds`, which is on the same block.
Region connected_to(const Region& region, const Region& seeds);
/// The region with all that it shuts off from the faces of the block.
Region filled(const Region& region);

}  // namespace mixel::extraction
