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

/// What several tasks have found, in their order.
template <class T>
std::vector<T> joined(const std::vector<std::vector<T>>& parts) {
  std::size_t size = 0;
  for (const std::vector<T>& part : parts) size += part.size();
  std::vector<T> all;
  all.reserve(size);
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace mixel::support
