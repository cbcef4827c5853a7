#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mixel::testing {

using Mask = std::vector<std::uint8_t>;

/// Of the voxels that are not 0.
inline double dice(const Mask& a, const Mask& b) {
  double both = 0;
  double each = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    both += a[i] != 0 && b.at(i) != 0 ? 1 : 0;
    each += int(a[i] != 0) + int(b.at(i) != 0);
  }
  return 2 * both / each;
}

}  // namespace mixel::testing
