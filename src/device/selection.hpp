#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/devices.hpp"

namespace mixel::device {

/// What the device layer knows of a device beyond what it shows to users.
struct DeviceFacts {
  DeviceInfo info;
  /// Why the device cannot be used, as far as is known without opening it; empty if nothing is.
  std::string defect;
  bool shares_host_memory = false;
  std::size_t clock_mhz = 0;
  std::size_t vector_width = 1;
  bool is_pocl = false;
  bool is_clover = false;
  /// 10 x major + minor on NVIDIA's driver, else 0.
  unsigned nvidia_capability = 0;
};

/// The positions of the devices that `wanted` (EngineOptions::device) names, the best first.
/// Throws InputError, listing the devices, if it names none.
std::vector<std::size_t> matching_devices(const std::vector<DeviceFacts>& devices, const std::string& wanted);

}  // namespace mixel::device
