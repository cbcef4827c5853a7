#pragma once

#include <cstddef>
#include <memory>

#include "support/page_reuse.hpp"
#include "support/platform.hpp"

namespace mixel::support {

/// An allocator that leaves new elements as it finds them, so that the threads that fill them also take their
/// page faults.
template <class T>
struct Unfilled {
  using value_type = T;

  Unfilled() = default;
  template <class Other>
  explicit Unfilled(const Unfilled<Other>& /*other*/) {}
  bool operator==(const Unfilled&) const = default;

  T* allocate(std::size_t count) {
    if (!suits_large_pages(count * sizeof(T))) return std::allocator<T>().allocate(count);
    return static_cast<T*>(take_pages(count * sizeof(T)));
  }
  void deallocate(T* memory, std::size_t count) {
    if (!suits_large_pages(count * sizeof(T))) return std::allocator<T>().deallocate(memory, count);
    give_back_pages(memory);
  }
  void construct(T* /*element*/) {}
};

}  // namespace mixel::support
