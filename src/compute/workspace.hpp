#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "device/session.hpp"
#include "support/workers.hpp"

namespace mixel::compute {

/// A value for each of an algorithm's buffers. `Slot` is an enum that names them and ends in `count`.
template <class Slot, class T>
struct PerSlot : std::array<T, static_cast<std::size_t>(Slot::count)> {
  T& operator[](Slot slot) { return this->at(static_cast<std::size_t>(slot)); }
  const T& operator[](Slot slot) const { return this->at(static_cast<std::size_t>(slot)); }
};

/// One algorithm's buffers. They outlast a run, since allocating and first touching them costs as much as a
/// pass over them.
class Workspace {
 public:
  explicit Workspace(device::Session& session) : session_(session) {}

  /// Beside what the session's other workspaces hold.
  bool fits(std::span<const std::size_t> bytes) const;
  /// Makes each buffer at least that large, with undefined content. Throws DeviceError if they do not fit.
  void reserve(std::span<const std::size_t> bytes, const support::Workers& workers);
  void release() { buffers_.clear(); }

  template <class Slot>
  const device::Buffer& operator[](Slot slot) const {
    return buffers_.at(static_cast<std::size_t>(slot));
  }

 private:
  std::size_t held_by_others() const;

  device::Session& session_;
  std::vector<device::Buffer> buffers_;
};

}  // namespace mixel::compute
