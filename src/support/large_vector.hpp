#pragma once

#include <cstddef>
#include <vector>

#include "support/platform.hpp"

namespace mixel::support {

/// As std::vector<T>(size), with far fewer page faults.
template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  prefer_large_pages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

}  // namespace mixel::support
