#pragma once

#include "extraction/parts.hpp"
#include "extraction/region.hpp"

namespace mixel::extraction {

/// The Euclidean distance in mm to the nearest member: exact up to `reach_mm` (at most 30), and larger
/// beyond.
Field distance_to(const Region& region, float reach_mm);

/// By a ball. What lies beyond the block neither adds nor removes anything.
Region dilated(const Region& region, float radius_mm);
Region eroded(const Region& region, float radius_mm);

/// Filters each axis with (side, 1 - 2 side, side): 1/3 is the mean of 27 cells, 1/4 a binomial blur.
Field blurred(const Field& field, float side = 0.25F);

}  // namespace mixel::extraction
