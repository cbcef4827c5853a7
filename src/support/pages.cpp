#include "support/pages.hpp"

#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mixel::support {
namespace {

constexpr std::size_t large_page_bytes = 2 << 20;

[[maybe_unused]] std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (std::align(large_page_bytes, large_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes / large_page_bytes * large_page_bytes, MADV_HUGEPAGE);
#endif
}

std::shared_ptr<void> allocate_pages(std::size_t bytes) {
// AddressSanitizer knows only where the heap's blocks end.
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
  // Large blocks are mapped directly, because the heap would keep them after they are freed.
  if (bytes >= large_page_bytes / 2) {
    bytes = rounded_up(bytes, large_page_bytes);
    const std::size_t mapped = bytes + large_page_bytes;
    void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    void* aligned = start;
    std::size_t space = mapped;
    prefer_large_pages(std::align(large_page_bytes, bytes, aligned, space), bytes);
    return {aligned, [start, mapped](void*) { munmap(start, mapped); }};
  }
#endif
  return {operator new (bytes, std::align_val_t{page_bytes}),
          [](void* memory) { operator delete (memory, std::align_val_t{page_bytes}); }};
}

void touch(std::span<std::byte> memory, const Workers& workers) {
  workers.for_ranges(memory.size(), large_page_bytes, [memory](std::size_t first, std::size_t end) {
    for (std::size_t at = first; at < end; at += page_bytes) memory[at] = {};
  });
}

}  // namespace mixel::support
