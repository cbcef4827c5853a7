#include "io/itk_reader/limits.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <mutex>
#include <new>
#include <thread>

#include "support/platform.hpp"

namespace mixel::io::reader {
namespace {

std::atomic<std::uint64_t> largest_allocation = std::numeric_limits<std::uint64_t>::max();
std::atomic<double> cpu_deadline = 0;

void watch() {
  while (support::cpu_seconds() < cpu_deadline) std::this_thread::sleep_for(std::chrono::milliseconds(250));
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void limit_task(std::uint64_t bytes) {
  constexpr std::uint64_t megabyte = 1 << 20;
  largest_allocation = 64 * megabyte + 4 * bytes;
  cpu_deadline = support::cpu_seconds() + 5 + static_cast<double>(bytes) / megabyte;
  static std::once_flag started;
  std::call_once(started, [] { std::thread(watch).detach(); });
}

}  // namespace mixel::io::reader

// These replace the allocator in ITK's and GDCM's libraries too.
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return bytes <= mixel::io::reader::largest_allocation ? std::malloc(std::max<std::size_t>(bytes, 1))
                                                        : nullptr;
}
void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t& tag) noexcept {
  return operator new(bytes, tag);
}
// Not inlined, or GCC takes the pairing of new with free for a mistake.
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
