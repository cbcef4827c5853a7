#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "device/session.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// Hands out a session's buffers, and reuses those that nothing refers to any more. Allocating a buffer and
/// first touching it cost as much as a pass over it. For one thread at a time.
///
/// The queue runs in order, so a buffer may be dropped as soon as the last operation on it is queued.
class Arena {
 public:
  explicit Arena(device::Session& session) : session_(session) {}

  /// At least that many bytes, with undefined content. Throws DeviceError if they do not fit.
  std::shared_ptr<const device::Buffer> take(std::size_t bytes, const support::Workers& workers);
  /// The bytes that could still be taken, and the most of them in one buffer.
  std::size_t room() const;
  std::size_t largest_buffer() const;
  /// Gives the unused buffers back to the device.
  void trim();

 private:
  device::Session& session_;
  std::vector<std::shared_ptr<const device::Buffer>> buffers_;
};

}  // namespace mixel::compute
