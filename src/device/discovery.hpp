#pragma once

#include <string>
#include <vector>

#include "device/opencl.hpp"
#include "device/selection.hpp"

namespace mixel::device {

inline constexpr const char* no_device_message =
    "No OpenCL device was found. Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU "
    "(Debian and Ubuntu: apt install pocl-opencl-icd). The device \"reference\" needs neither, but is slow.";

/// The devices of all platforms, in the order of DeviceInfo::index.
struct Discovery {
  std::vector<cl::Device> handles;
  std::vector<DeviceFacts> devices;
  /// Platforms that were passed over, with the reason.
  std::vector<std::string> warnings;
};

Discovery discover();

DeviceFacts describe(const cl::Device& device);

}  // namespace mixel::device
