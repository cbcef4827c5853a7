#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "support/workers.hpp"

// Memory for images. Its first touch can cost as much as several passes over it, and on Linux a quarter of
// that in large pages. Nothing is kept for reuse.
namespace mixel::support {

inline constexpr std::size_t page_bytes = 4 << 10;

/// Uninitialised memory that begins on a page.
std::shared_ptr<void> allocate_pages(std::size_t bytes);

template <class T>
std::shared_ptr<T[]> allocate_array(std::size_t count) {
  return std::static_pointer_cast<T[]>(allocate_pages(count * sizeof(T)));
}

/// Asks for large pages in memory that is yet to be touched.
void prefer_large_pages(void* memory, std::size_t bytes);

/// Takes the page faults of memory whose content does not matter yet.
void touch(std::span<std::byte> memory, const Workers& workers);

}  // namespace mixel::support
