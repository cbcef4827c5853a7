#include "device/discovery.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "device/process_guard.hpp"
#include "mixel/error.hpp"
#include "support/address_space.hpp"
#include "support/platform.hpp"

namespace mixel::device {
namespace {

template <class Value>
Value device_property(const cl::Device& device, cl_device_info name) {
  Value value{};
  check(device.getInfo(name, &value), "query a device");
  return value;
}

/// Drivers pad their names with spaces and NULs.
std::string trimmed(std::string text) {
  text.erase(std::ranges::find(text, '\0'), text.end());
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

std::string device_text(const cl::Device& device, cl_device_info name) {
  return trimmed(device_property<std::string>(device, name));
}

std::size_t device_bytes(const cl::Device& device, cl_device_info name) {
  return std::min<cl_ulong>(device_property<cl_ulong>(device, name), std::numeric_limits<std::size_t>::max());
}

std::string platform_name(const cl::Platform& platform) {
  const std::string name = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
  return name.empty() ? "unnamed" : name;
}

/// A graphics driver that runs on the CPU. It may claim either type, but takes kernels as a GPU does, and is
/// slower than a driver made for CPUs.
bool is_software_gpu(const std::string& name) {
  return std::ranges::any_of(std::array{"llvmpipe", "softpipe", "SwiftShader", "Microsoft Basic Render"},
                             [&](const char* known) { return name.find(known) != std::string::npos; });
}

DeviceInfo::Type type_of(const cl::Device& device, const std::string& name) {
  if (is_software_gpu(name)) return DeviceInfo::Type::other;
  const auto type = device_property<cl_device_type>(device, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceInfo::Type::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceInfo::Type::cpu : DeviceInfo::Type::other;
}

std::string defect_of(const cl::Device& device, const DeviceInfo& info) {
  const auto lacks = [&](cl_device_info name) { return device_property<cl_bool>(device, name) == CL_FALSE; };
  if (info.opencl_version.starts_with("OpenCL 1.0"))
    return "It has OpenCL 1.0; update its driver to 1.1 or later.";
  if (lacks(CL_DEVICE_AVAILABLE))
    return "Its driver reports it as not available; another program may hold it.";
  if (lacks(CL_DEVICE_COMPILER_AVAILABLE)) return "Its driver has no kernel compiler.";
  if (lacks(CL_DEVICE_ENDIAN_LITTLE)) return "It is big-endian.";
  return {};
}

void add_devices(const cl::Platform& platform, Discovery& found) {
  std::vector<cl::Device> handles;
  const cl_int status = platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
  if (status == CL_DEVICE_NOT_FOUND) return;
  check(status, "list its devices");
  for (const cl::Device& handle : handles) {
    DeviceFacts facts;
    try {
      facts = describe(handle);
    } catch (const DeviceError& error) {
      facts.info.name = "unnamed";
      facts.info.platform = platform_name(platform);
      facts.defect = error.what();
    }
    facts.info.index = static_cast<int>(found.devices.size());
    found.devices.push_back(std::move(facts));
    found.handles.push_back(handle);
  }
}

}  // namespace

DeviceFacts describe(const cl::Device& device) {
  const std::string extensions = device_text(device, CL_DEVICE_EXTENSIONS);
  const auto has = [&](const char* extension) { return extensions.find(extension) != std::string::npos; };

  DeviceFacts facts;
  DeviceInfo& info = facts.info;
  info.name = device_text(device, CL_DEVICE_NAME);
  info.type = type_of(device, info.name);
  info.vendor = device_text(device, CL_DEVICE_VENDOR);
  info.driver = device_text(device, CL_DRIVER_VERSION);
  info.platform = platform_name(cl::Platform(device_property<cl_platform_id>(device, CL_DEVICE_PLATFORM)));
  info.opencl_version = device_text(device, CL_DEVICE_VERSION);
  info.compute_units = std::max(1U, device_property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.max_group_size = device_property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info.local_memory_bytes = device_bytes(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.memory_bytes = device_bytes(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = device_bytes(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  facts.is_clover = info.platform == "Clover";
  // Where Clover offers images, it aborts at a kernel that reads one.
  info.has_images = !facts.is_clover && device_property<cl_bool>(device, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE;
  info.has_doubles = has("cl_khr_fp64");
  info.may_drive_display = info.type == DeviceInfo::Type::gpu;
  if (has("cl_nv_device_attribute_query")) {
    // The driver keeps a watchdog on exactly those cards that drive a display.
    info.may_drive_display = device_property<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != CL_FALSE;
    facts.nvidia_capability = 10 * device_property<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                              device_property<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  facts.defect = defect_of(device, info);
  facts.shares_host_memory = device_property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  facts.clock_mhz = device_property<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  facts.vector_width = device_property<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  facts.is_pocl = info.platform == "Portable Computing Language";
  return facts;
}

Discovery discover() {
  Discovery found;
  guarding_signal_handlers([&] {
    support::give_pocl_a_writable_cache();
    // With no driver installed, the loader returns an error and no platforms.
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
      try {
        add_devices(platform, found);
      } catch (const DeviceError& error) {
        found.warnings.push_back("Passing over the platform " + platform_name(platform) + ": " +
                                 error.what());
      }
    }
  });
  // The loader passes over a driver that it cannot load. PoCL's libraries take about this much.
  constexpr std::size_t driver_mib = 256;
  if (found.devices.empty() && !support::has_room_for(driver_mib))
    found.warnings.push_back("There may be no room to load a driver." + support::address_space_remark());
  return found;
}

}  // namespace mixel::device
