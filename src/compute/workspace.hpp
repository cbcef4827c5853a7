#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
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
  /// On a CPU device, one that has `host_pages` works in them until the next call.
  void reserve(std::span<const std::size_t> bytes, const support::Workers& workers,
               std::span<const std::shared_ptr<void>> host_pages = {});
  void release();

  /// Host memory for one run's transfers, with undefined content. A GPU's is pinned and kept, once a second
  /// run asks for that `use`.
  std::shared_ptr<void> staging(std::size_t use, std::size_t bytes);

  template <class Slot>
  const device::Buffer& operator[](Slot slot) const {
    return buffers_.at(static_cast<std::size_t>(slot));
  }

 private:
  std::size_t held_by_others() const;

  device::Session& session_;
  std::vector<device::Buffer> buffers_;
  std::vector<std::size_t> borrowing_;
  /// Each with its size.
  std::map<std::size_t, std::pair<std::shared_ptr<void>, std::size_t>> pinned_;
};

}  // namespace mixel::compute
