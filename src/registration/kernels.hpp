#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "compute/workspace.hpp"
#include "device/program.hpp"
#include "device/session.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

using Int4 = std::array<std::int32_t, 4>;
using Float4 = std::array<float, 4>;

/// A group of one work-item, as a CPU has, works on whole vectors.
device::ProgramSource program_source(std::size_t group_size);

/// The kernels of cl_kernels/register/, built and warmed up, with their buffers.
struct Kernels {
  explicit Kernels(device::Session& device_session, std::size_t work_items = 0);

  std::vector<KernelResources> resources() const;

  device::Session& session;
  /// By default, what suits the device.
  std::size_t group_size = 0;
  compute::Workspace workspace;
  /// What the workspace holds from an earlier analysis.
  std::weak_ptr<const ByteMaps> resident_maps;
  device::Kernel sum_products;
  device::Kernel total_products;
  device::Kernel start_field;
  device::Kernel advance_field;
  device::Kernel pool_differences;
  device::Kernel find_offsets;
  device::Kernel pool_forces;
  device::Kernel store_field;
  device::Kernel warp_maps;

 private:
  void build(std::size_t work_items);
};

}  // namespace mixel::registration
