#pragma once

#include "compute/device.hpp"

namespace mixel::testing {

/// A buffer that leaves a device only so many bytes while it lives. EngineOptions::memory_mb is too coarse
/// for small images.
inline device::Buffer ballast(compute::Device& device, std::size_t bytes_left) {
  device.arena().trim();
  return device.session().allocate(device.arena().capacity() - bytes_left);
}

}  // namespace mixel::testing
