#pragma once

#include <array>
#include <cstddef>

#include "device/buffer.hpp"
#include "device/session.hpp"
#include "support/workers.hpp"

namespace mixel::engine {

/// What a run keeps on the device.
enum class Slot {
  // For each voxel of a slab.
  raw,
  priors,
  filtered,
  dense_a,
  dense_b,
  labels,
  fractions,
  posteriors,
  // For the whole volume.
  blocks,
  strips,
  parameters,
  bias_rows,
  block_sums,
  cell_blocks,
  columns,
  x_powers,
  cell_powers,
  cell_sums,
  plane_sums,
  sums,
  count
};

template <class T>
struct PerSlot : std::array<T, static_cast<std::size_t>(Slot::count)> {
  T& operator[](Slot slot) { return this->at(static_cast<std::size_t>(slot)); }
  const T& operator[](Slot slot) const { return this->at(static_cast<std::size_t>(slot)); }
};

/// An engine's buffers. They outlast a run, since allocating and first touching them costs as much as a
/// sweep.
class Workspace {
 public:
  explicit Workspace(device::Session& session) : session_(session) {}

  bool fits(const PerSlot<std::size_t>& bytes) const;
  /// Makes each buffer at least that large, with undefined content. Throws DeviceError if they do not fit.
  void reserve(const PerSlot<std::size_t>& bytes, const support::Workers& workers);

  const device::Buffer& operator[](Slot slot) const { return buffers_[slot]; }

 private:
  device::Session& session_;
  PerSlot<device::Buffer> buffers_{};
};

}  // namespace mixel::engine
