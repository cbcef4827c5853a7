#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "mixel/export.hpp"

namespace mixel {

struct DeviceInfo {
  enum class Type { gpu, cpu, other, reference };

  /// Selects this device when given as EngineOptions::device; -1 for the reference or a host's own queue.
  int index = -1;
  Type type = Type::other;
  std::string name;
  std::string vendor;
  std::string driver;
  std::string platform;
  std::string opencl_version;
  std::size_t compute_units = 0;
  std::size_t max_group_size = 0;
  std::size_t local_memory_bytes = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_buffer_bytes = 0;
  bool has_images = false;
  bool has_doubles = false;
  bool may_drive_display = false;
};

struct DeviceStatus {
  DeviceInfo info;
  bool usable = false;
  /// Why it is usable or not.
  std::string reason;
};

struct DeviceList {
  std::vector<DeviceStatus> devices;
  /// Platforms that were passed over, with the reason.
  std::vector<std::string> warnings;
};

/// Finds every OpenCL device and runs a self-test on each.
MIXEL_API DeviceList list_devices();

}  // namespace mixel
