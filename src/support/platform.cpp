#include "support/platform.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

namespace mixel::support {
namespace {

std::filesystem::path environment_path(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

#ifndef _WIN32
class SavedSignalHandlers {
 public:
  SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, nullptr, &saved_[number]);
  }
  SavedSignalHandlers(const SavedSignalHandlers&) = delete;
  SavedSignalHandlers& operator=(const SavedSignalHandlers&) = delete;
  ~SavedSignalHandlers() {
    for (int number = 1; number < standard_signals; ++number) sigaction(number, &saved_[number], nullptr);
  }

 private:
  static constexpr int standard_signals = 32;
  std::array<struct sigaction, standard_signals> saved_{};
};
#endif

}  // namespace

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

void preserving_signal_handlers(const std::function<void()>& work) {
#ifndef _WIN32
  const SavedSignalHandlers saved;
#endif
  work();
}

bool stderr_is_terminal() { return isatty(fileno(stderr)) != 0; }

}  // namespace mixel::support
