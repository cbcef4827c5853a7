#pragma once

#include "compute/queue.hpp"
#include "engine/kernels.hpp"
#include "model/layout.hpp"
#include "model/sums.hpp"

namespace mixel::engine {

/// Turns the blocks' sums into model::Sums. The monomials are separable, so this takes one axis at a time:
/// x in a kernel, then z and y as two products in CLBlast. The order is fixed, whatever the chunks were.
class Summation {
 public:
  Summation(const model::Layout& layout, const ModelShape& shape);

  /// Layout::blocks, and what a pass sums in each: [block][quantity][voxel of the strip].
  const DeviceImage& blocks() const { return blocks_; }
  const DeviceImage& block_sums() const { return block_sums_; }

  /// Waits for the device.
  model::Sums total(Queue& queue, Kernels& kernels) const;

 private:
  const model::Sums zeros_;
  const DeviceImage blocks_;
  const DeviceImage block_sums_;
  const DeviceImage cell_blocks_;
  const DeviceImage columns_;
  /// [power][x]
  const DeviceImage x_powers_;
  /// [cell][power]
  const DeviceImage y_powers_;
  const DeviceImage z_powers_;
};

}  // namespace mixel::engine
