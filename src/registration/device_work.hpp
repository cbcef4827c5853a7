#pragma once

#include <memory>

#include "registration/kernels.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

/// Whether device_work() would find room for its buffers.
bool has_room(const Kernels& kernels);

/// The passes on an OpenCL device. `kernels` must outlive them.
std::unique_ptr<Work> device_work(Kernels& kernels, const support::Workers& workers);

}  // namespace mixel::registration
