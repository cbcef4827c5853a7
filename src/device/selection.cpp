#include "device/selection.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "mixel/error.hpp"
#include "support/text.hpp"

namespace mixel::device {
namespace {

using support::lower_case;

/// Any GPU before any CPU, a card before an integrated GPU, then by a rough measure of throughput.
auto merit(const DeviceFacts& device) {
  const DeviceInfo::Type type = device.info.type;
  return std::tuple(type == DeviceInfo::Type::gpu, type == DeviceInfo::Type::cpu, !device.shares_host_memory,
                    device.info.compute_units * device.clock_mhz);
}

std::vector<std::size_t> best_first(const std::vector<DeviceFacts>& devices,
                                    const std::function<bool(const DeviceInfo&)>& accepts) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (accepts(devices[i].info)) found.push_back(i);
  }
  std::ranges::stable_sort(found, std::greater(), [&](std::size_t i) { return merit(devices[i]); });
  return found;
}

std::vector<std::size_t> named_by(const std::vector<DeviceFacts>& devices, const std::string& wanted) {
  if (wanted == "gpu" || wanted == "cpu") {
    const auto type = wanted == "gpu" ? DeviceInfo::Type::gpu : DeviceInfo::Type::cpu;
    return best_first(devices, [&](const DeviceInfo& info) { return info.type == type; });
  }
  // A longer number is part of a name, as in "Tesla C2075".
  if (!wanted.empty() && wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos) {
    return best_first(devices, [&](const DeviceInfo& info) { return info.index == std::stoi(wanted); });
  }
  const auto mentions = [&](const std::string& text) {
    return lower_case(text).find(wanted) != std::string::npos;
  };
  auto found = best_first(devices, [&](const DeviceInfo& info) { return mentions(info.name); });
  if (!found.empty()) return found;
  return best_first(devices, [&](const DeviceInfo& info) {
    return mentions(info.vendor) || mentions(info.platform) || mentions(info.opencl_version);
  });
}

}  // namespace

std::vector<std::size_t> matching_devices(const std::vector<DeviceFacts>& devices,
                                          const std::string& wanted) {
  auto found = named_by(devices, lower_case(wanted));
  if (!found.empty()) return found;

  std::string message =
      "No OpenCL device matches \"" + wanted + "\". Choose one by its index or part of its name:";
  for (const DeviceFacts& device : devices) {
    message += "\n  " + std::to_string(device.info.index) + ": " + device.info.name + " (" +
               device.info.platform + ")";
  }
  throw InputError("no_such_device", message);
}

}  // namespace mixel::device
