// What every system has, or only Linux. The rest is in platform_posix.cpp and platform_windows.cpp.
#include "support/platform.hpp"

#include <algorithm>
#include <new>
#include <thread>

#include "support/page_reuse.hpp"
#include "support/page_stock.hpp"

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace mixel::support {

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

std::filesystem::path cache_folder() {
  if (auto chosen = environment_path("MIXEL_CACHE_DIR"); !chosen.empty()) return chosen;
  for (const char* name : {"XDG_CACHE_HOME", "LOCALAPPDATA"}) {
    if (const auto base = environment_path(name); !base.empty()) return base / "mixel";
  }
  const auto home = environment_path("HOME");
  return home.empty() ? home : home / ".cache" / "mixel";
}

void start_sync_to_disk([[maybe_unused]] const std::filesystem::path& file) {
#ifdef __linux__
  const int opened = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return;
  sync_file_range(opened, 0, 0, SYNC_FILE_RANGE_WRITE);
  close(opened);
#endif
}

void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (std::align(large_page_bytes, large_page_bytes, memory, bytes) == nullptr) return;
  madvise(memory, bytes / large_page_bytes * large_page_bytes, MADV_HUGEPAGE);
#endif
}

namespace {

std::shared_ptr<void> pages_from_heap(std::size_t bytes) {
  return {operator new ((bytes + page_bytes - 1) / page_bytes * page_bytes, std::align_val_t{page_bytes}),
          [](void* memory) { operator delete (memory, std::align_val_t{page_bytes}); }};
}

}  // namespace

std::shared_ptr<void> map_large_pages(std::size_t bytes) {
#ifdef __linux__
  // Mapped directly: the heap would keep what is freed, in pieces that later runs cannot use.
  const std::size_t mapped = bytes + large_page_bytes;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  void* aligned = start;
  std::size_t space = mapped;
  prefer_large_pages(std::align(large_page_bytes, bytes, aligned, space), bytes);
  return {aligned, [start, mapped](void*) { munmap(start, mapped); }};
#else
  return pages_from_heap(bytes);
#endif
}

std::shared_ptr<void> allocate_pages(std::size_t bytes) {
  if (auto stocked = bytes >= large_page_bytes / 2 ? take_from_stock(bytes) : nullptr) return stocked;
  if (!suits_large_pages(bytes)) return pages_from_heap(bytes);
  return {take_pages(bytes), give_back_pages};
}

void release_wide_registers() {
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX__)
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

}  // namespace mixel::support
