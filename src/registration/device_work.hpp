#pragma once

#include <cstddef>
#include <memory>

#include "compute/workspace.hpp"
#include "device/program.hpp"
#include "device/session.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

device::ProgramSource program_source(std::size_t group_size);

/// The kernels of cl_kernels/register/, built and warmed up, with their buffers.
struct Kernels {
  explicit Kernels(device::Session& device_session, std::size_t work_items = 0);

  device::Session& session;
  /// By default, what suits the device.
  std::size_t group_size;
  compute::Workspace workspace;
  device::Kernel sample_points;
  device::Kernel sum_products;
  device::Kernel compare_warped;
  device::Kernel weigh_differences;
  device::Kernel find_forces;
  device::Kernel blur_axis;
  device::Kernel compose_steps;
};

/// Whether device_work() would find room for its buffers.
bool has_room(const Kernels& kernels);

/// The passes on an OpenCL device. `kernels` must outlive them.
std::unique_ptr<Work> device_work(Kernels& kernels, const support::Workers& workers);

}  // namespace mixel::registration
