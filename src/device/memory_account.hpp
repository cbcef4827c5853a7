#pragma once

#include <cstddef>
#include <mutex>

#include "device/buffer.hpp"

namespace mixel::device {

/// Counts the bytes that buffers hold, against limits.
class MemoryAccount {
 public:
  MemoryAccount(std::size_t limit, std::size_t buffer_limit);

  /// Throws DeviceError past a limit.
  void take(std::size_t bytes);
  void give_back(std::size_t bytes);

  MemoryUse use() const;
  void reset_peak();

 private:
  mutable std::mutex mutex_;
  MemoryUse use_;
};

}  // namespace mixel::device
