#pragma once

#include <cstddef>
#include <vector>

#include "support/platform.hpp"
#include "support/workers.hpp"

namespace mixel::support {

template <class T>
std::vector<T> room_for(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  prefer_large_pages(values.data(), size * sizeof(T));
  return values;
}

/// As std::vector<T>(size), with far fewer page faults.
template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> values = room_for<T>(size);
  values.resize(size);
  return values;
}

/// The same while other work goes on: the faults take as long as several rounds on a GPU. The memory is from
/// this thread's heap, which the next run will use again.
template <class T>
std::future<std::vector<T>> large_vector_ahead(std::size_t size, const Workers& workers) {
  return workers.ahead([size, values = room_for<T>(size)]() mutable {
    values.resize(size);
    return std::move(values);
  });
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
