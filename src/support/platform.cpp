// What every system has, or only Linux. The rest is in platform_posix.cpp and platform_windows.cpp.
#include "support/platform.hpp"

#include <algorithm>
#include <thread>

#ifdef __linux__
#include <fcntl.h>
#include <sched.h>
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

void release_wide_registers() {
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX__)
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

}  // namespace mixel::support
