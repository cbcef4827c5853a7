#include "device/process_guard.hpp"

#include <atomic>
#include <mutex>

#include "support/platform.hpp"

namespace mixel::device {
namespace {

std::mutex signal_handlers_mutex;
std::atomic<bool> driver_has_set_handlers = false;

}  // namespace

void guarding_signal_handlers(const std::function<void()>& work) {
  const std::lock_guard lock(signal_handlers_mutex);
  support::preserving_signal_handlers([&] {
    const auto before = support::signal_handlers_digest();
    work();
    if (support::signal_handlers_digest() != before) driver_has_set_handlers = true;
  });
}

void guarding_first_compilation(const std::function<void()>& work) {
  driver_has_set_handlers ? work() : guarding_signal_handlers(work);
}

}  // namespace mixel::device
