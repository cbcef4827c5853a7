#include "device/process_guard.hpp"

#include <cstddef>
#include <mutex>

#include "device/opencl.hpp"
#include "support/platform.hpp"

// After opencl.hpp, which sets the OpenCL version.
#include <clblast.h>

namespace mixel::device {
namespace {

std::mutex signal_handlers_mutex;
std::atomic<bool> driver_has_set_handlers = false;
std::mutex clblast_mutex;
std::size_t clblast_users = 0;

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

ClblastUse::~ClblastUse() {
  if (!counted_) return;
  const std::lock_guard lock(clblast_mutex);
  if (--clblast_users == 0) clblast::ClearCache();
}

int ClblastUse::call(bool on_pocl, const std::function<int()>& routine) {
  if (cached_) return routine();
  const std::lock_guard lock(clblast_mutex);
  if (!counted_) ++clblast_users;
  counted_ = true;
  int status = CL_SUCCESS;
  const auto first_call = [&] { status = routine(); };
  on_pocl ? guarding_first_compilation(first_call) : first_call();
  if (status == CL_SUCCESS) cached_ = true;
  return status;
}

}  // namespace mixel::device
