#include "device/memory_account.hpp"

#include <algorithm>
#include <string>

#include "mixel/error.hpp"

namespace mixel::device {
namespace {

std::string megabytes(std::size_t bytes) {
  return std::to_string((bytes >> 20) + (bytes % (1 << 20) > 0)) + " MB";
}

}  // namespace

MemoryAccount::MemoryAccount(std::size_t limit, std::size_t buffer_limit)
    : use_{.limit = limit, .buffer_limit = std::min(limit, buffer_limit)} {}

void MemoryAccount::take(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes > use_.limit - use_.current) {
    throw DeviceError("memory_cap", "A further " + megabytes(bytes) +
                                        " of device memory would pass the limit of " + megabytes(use_.limit) +
                                        ".");
  }
  if (bytes > use_.buffer_limit) {
    throw DeviceError("device_too_small", "A buffer of " + megabytes(bytes) +
                                              " is needed, but the device allows " +
                                              megabytes(use_.buffer_limit) + ".");
  }
  use_.current += bytes;
  use_.peak = std::max(use_.peak, use_.current);
}

void MemoryAccount::give_back(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  use_.current -= bytes;
}

MemoryUse MemoryAccount::use() const {
  const std::lock_guard lock(mutex_);
  return use_;
}

void MemoryAccount::reset_peak() {
  const std::lock_guard lock(mutex_);
  use_.peak = use_.current;
}

}  // namespace mixel::device
