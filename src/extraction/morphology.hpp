#pragma once

#include <cstdint>
#include <vector>

#include "extraction/volume.hpp"

namespace mixel::extraction {

int count(const Region& region);
Region complement(const Region& region);
/// Of two regions on one block.
Region operator&(const Region& a, const Region& b);
Region operator|(const Region& a, const Region& b);
Region operator-(const Region& a, const Region& b);
/// The smallest block that holds the region; it has no cells if the region has none.
Box bounds(const Region& region);

/// The Euclidean distance in mm to the nearest member: exact up to `reach_mm` (at most 30), and larger
/// beyond.
Field distance_to(const Region& region, float reach_mm);

/// By a ball. What lies beyond the block neither adds nor removes anything.
Region dilated(const Region& region, float radius_mm);
Region eroded(const Region& region, float radius_mm);

/// The 6-connected parts of a region as lists of indices, the largest first.
std::vector<std::vector<int>> components(const Region& region);
Region region_of(const Box& box, const std::vector<int>& indices);
Region largest_component(const Region& region);
/// The parts of `region` that hold a member of `seeds`.
Region connected_to(const Region& region, const Region& seeds);
/// The region with all that it shuts off from the faces of the block.
Region filled(const Region& region);

/// Filters each axis with (side, 1 - 2 side, side): 1/3 is the mean of 27 cells, 1/4 a binomial blur.
Field blurred(Field field, float side = 0.25F);
Field as_field(const Region& region);

}  // namespace mixel::extraction
