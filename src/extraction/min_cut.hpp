#pragma once

#include <array>
#include <cstdint>

#include "extraction/region.hpp"

namespace mixel::extraction {

/// The price of dividing a block of cells into inside and outside.
struct CutCosts {
  /// What a cell gains by being inside; negative if it would rather be outside. Cells on the faces of the
  /// block are outside whatever they prefer.
  Volume<std::int32_t> preference;
  /// For each axis, the cost of parting a cell from the next one along it: 0 to 16,000.
  std::array<Volume<std::int16_t>, 3> bond;
};

/// The smallest inside that has the least cost. It is unique, so the order of the cells has no bearing on it.
Region minimum_cut(const CutCosts& costs);

}  // namespace mixel::extraction
