#pragma once

#include <cstddef>
#include <vector>

#include "device/scheduler.hpp"
#include "engine/kernels.hpp"
#include "engine/slots.hpp"
#include "model/layout.hpp"
#include "model/sums.hpp"

namespace mixel::engine {

/// Turns the blocks' sums into model::Sums. The monomials are separable, so this takes one axis at a time:
/// x in a kernel, then z and y as two products in CLBlast. The order is fixed, whatever the chunks were.
class Summation {
 public:
  Summation(const model::Layout& layout, const ModelShape& shape);

  void add_sizes(PerSlot<std::size_t>& bytes) const;
  void upload_tables(device::Scheduler& scheduler, const compute::Workspace& workspace) const;
  /// Waits for the device.
  model::Sums total(device::Scheduler& scheduler, const compute::Workspace& workspace, Kernels& kernels);

 private:
  const model::Layout& layout_;
  model::Sums sums_;
  std::size_t y_cells_;
  std::size_t z_cells_;
  /// [power][x]
  std::vector<float> x_powers_;
  /// [cell along z, then along y][power]
  std::vector<float> cell_powers_;
  std::vector<float> downloaded_;
};

}  // namespace mixel::engine
