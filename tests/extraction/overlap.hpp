#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace mixel::test {

using Mask = std::vector<std::uint8_t>;

inline double dice(const Mask& a, const Mask& b) {
  double both = 0;
  double each = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    both += a[i] && b.at(i);
    each += a[i] + b.at(i);
  }
  return 2 * both / each;
}

}  // namespace mixel::test
