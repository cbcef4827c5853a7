#pragma once

#include <cstdint>

#include "extraction/region.hpp"

namespace mixel::extraction {

/// Intensities from 0 to 1 count in so many whole steps.
inline constexpr int way_levels = 100;

/// For each cell, the darkest point of the brightest way there from `starts`, through allowed cells. These
/// must leave the block's faces out.
Volume<std::uint8_t> brightest_way(const Field& image, const Region& starts, const Region& allowed);

}  // namespace mixel::extraction
