// Injects faults between a program and the OpenCL loader. Preload it, or link it before the loader:
//
//   LD_PRELOAD=build/tests/lib/libmixel_opencl_faults.so MIXEL_FAULTS=lost_after=40 mixel segment ...
//
// (Under AddressSanitizer, preloading also needs ASAN_OPTIONS=verify_asan_link_order=0.)
// MIXEL_FAULTS is a comma-separated list. It is read at every call, and counts restart when it changes.
//
//   no_platform       the loader finds no platform
//   broken_platform   platform 0 is "Broken Platform", which cannot list its devices
//   broken_gpu        device 0 is "Broken GPU", which cannot create a context
//   software_gpu      with broken_gpu, that device is named "llvmpipe"
//   display_gpu       every device claims to be a GPU
//   dedicated_gpu     every device claims to be an NVIDIA card that drives no display and has its own memory,
//                     in which a new buffer holds rubbish
//   refused_pinned    pinned memory is refused
//   whole_writes      an upload to a part of a buffer is followed by one of all that the buffer holds
//   failed_build      every build fails, with the log "injected build failure"
//   unknown_cpu       with failed_build, the log is that of a PoCL that does not know the processor
//   refused_binary    programs cannot be made from binaries
//   skipped_kernels   launches succeed but do nothing
//   no_clock          every operation ends at time 3, as on Rusticl
//   late_status       an operation has no times until the program waits for that very one, as on NVIDIA
//   kernel_group=N    the largest group that kernels report, and are launched in; CLBlast's are exempt
//   refuse_after=N    allocations after the first N are refused; opening a device makes one
//   lost_after=N      launches and transfers after the first N fail; opening a device makes two
//   lost_waiting=N    the same, but the loss shows only when the program waits
//   memory_mb=N       the memory that devices report
//   buffer_mb=N       the largest buffer that devices report, and grant

#include "opencl_faults.hpp"

#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

// The function of this name that the program would have called without this library.
#ifdef _WIN32
#include <windows.h>
#define NEXT(name) reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("OpenCL.dll"), name))
#else
#include <dlfcn.h>
#define NEXT(name) dlsym(RTLD_NEXT, name)
#endif
#define REAL(function) reinterpret_cast<decltype(&(function))>(NEXT(#function))

namespace {

constexpr cl_int platform_not_found = -1001;

std::string fault_list() {
  const char* list = std::getenv("MIXEL_FAULTS");
  return list != nullptr ? list : "";
}

/// The fault's number, or 0 if it has none; empty if it is not asked for.
std::optional<cl_ulong> fault(const std::string& name) {
  const std::string list = ',' + fault_list() + ',';
  if (list.find(',' + name + ',') != std::string::npos) return 0;
  const std::size_t at = list.find(',' + name + '=');
  if (at == std::string::npos) return std::nullopt;
  return std::stoull(list.substr(at + name.size() + 2));
}

struct Counts {
  cl_ulong allocations = 0;
  cl_ulong operations = 0;
  cl_ulong pinned_bytes = 0;
};

Counts count(const Counts& more) {
  static std::mutex mutex;
  static std::size_t counted_list = 0;
  static Counts counts;
  const std::lock_guard lock(mutex);
  const std::size_t list = std::hash<std::string>()(fault_list());
  if (list != counted_list) counts = {};
  counted_list = list;
  counts.allocations += more.allocations;
  counts.operations += more.operations;
  counts.pinned_bytes += more.pinned_bytes;
  return counts;
}

bool is_past(const char* name, cl_ulong counted) { return counted > fault(name).value_or(counted); }

bool loses_next_operation() { return is_past("lost_after", count({.operations = 1}).operations); }

thread_local cl_event last_awaited = nullptr;

/// The addresses of the buffer that was mapped last, which is how a program gets pinned memory.
std::atomic<std::uintptr_t> pinned_first = 0;
std::atomic<std::uintptr_t> pinned_end = 0;

/// The made-up platform and GPU are only addresses, which never reach the loader.
char fake_object;
cl_platform_id fake_platform() { return reinterpret_cast<cl_platform_id>(&fake_object); }
cl_device_id fake_gpu() { return reinterpret_cast<cl_device_id>(&fake_object); }

cl_device_id first_real_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  REAL(clGetPlatformIDs)(1, &platform, nullptr);
  REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return device;
}

std::optional<cl_ulong> group_limit(cl_kernel kernel) {
  const auto limit = fault("kernel_group");
  char name[256] = {};
  if (limit) REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
  return name[0] == 'X' ? std::nullopt : limit;
}

/// Where the answer to a clGet...Info call goes.
struct Reply {
  std::size_t room;
  void* value;
  std::size_t* size;

  cl_int with_bytes(const void* bytes, std::size_t length) const {
    if (value != nullptr && room < length) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, bytes, length);
    if (size != nullptr) *size = length;
    return CL_SUCCESS;
  }
  cl_int with_text(const char* text) const { return with_bytes(text, std::strlen(text) + 1); }
  cl_int with_number(cl_ulong number) const { return with_bytes(&number, sizeof number); }
  cl_int with_uint(cl_uint number) const { return with_bytes(&number, sizeof number); }
};

/// Answers as a Tesla K40 does, where that differs from the real device in what mixel asks.
std::optional<cl_int> reply_as_dedicated_gpu(cl_device_info name, const Reply& reply) {
  switch (name) {
    case CL_DEVICE_TYPE:
      return reply.with_number(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV:
      return reply.with_uint(CL_FALSE);
    case CL_DEVICE_EXTENSIONS:
      return reply.with_text("cl_khr_fp64 cl_nv_device_attribute_query");
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return reply.with_uint(3);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return reply.with_uint(5);
    default:
      return std::nullopt;
  }
}

}  // namespace

// The parameters have the names that cl.h gives them.
extern "C" {

std::size_t mixel_faults_pinned_bytes() { return count({}).pinned_bytes; }

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  if (fault("no_platform")) return platform_not_found;
  if (!fault("broken_platform") && !fault("broken_gpu")) {
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
  }
  if (platforms != nullptr) platforms[0] = fake_platform();
  cl_uint real = 0;
  const bool has_room = num_entries > 1;
  REAL(clGetPlatformIDs)(has_room ? num_entries - 1 : 0, has_room ? platforms + 1 : nullptr, &real);
  if (num_platforms != nullptr) *num_platforms = real + 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
  if (platform == fake_platform())
    return Reply{param_value_size, param_value, param_value_size_ret}.with_text("Broken Platform");
  return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id* devices, cl_uint* num_devices) {
  if (platform != fake_platform())
    return REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
  if (!fault("broken_gpu")) return CL_INVALID_PLATFORM;
  if (devices != nullptr) devices[0] = fake_gpu();
  if (num_devices != nullptr) *num_devices = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  const Reply reply{param_value_size, param_value, param_value_size_ret};
  const bool is_fake = device == fake_gpu();
  if (fault("dedicated_gpu")) {
    if (const auto status = reply_as_dedicated_gpu(param_name, reply)) return *status;
  }
  if (param_name == CL_DEVICE_TYPE && (is_fake || fault("display_gpu")))
    return reply.with_number(CL_DEVICE_TYPE_GPU);
  if (param_name == CL_DEVICE_NAME && is_fake)
    return reply.with_text(fault("software_gpu") ? "llvmpipe" : "Broken GPU");
  if (param_name == CL_DEVICE_PLATFORM && is_fake) {
    cl_platform_id platform = fake_platform();
    return reply.with_bytes(&platform, sizeof(cl_platform_id));
  }
  if (const auto mb = fault("memory_mb"); mb && param_name == CL_DEVICE_GLOBAL_MEM_SIZE)
    return reply.with_number(*mb << 20);
  if (const auto mb = fault("buffer_mb"); mb && param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    return reply.with_number(*mb << 20);
  return REAL(clGetDeviceInfo)(is_fake ? first_real_device() : device, param_name, param_value_size,
                               param_value, param_value_size_ret);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                           const cl_device_id* devices,
                           void (*pfn_notify)(const char*, const void*, size_t, void*), void* user_data,
                           cl_int* errcode_ret) {
  if (devices[0] != fake_gpu())
    return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
  if (errcode_ret != nullptr) *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
  const bool too_large = is_past("buffer_mb", (size + (1 << 20) - 1) >> 20);
  const bool refused = is_past("refuse_after", count({.allocations = 1}).allocations) ||
                       (fault("refused_pinned") && (flags & CL_MEM_ALLOC_HOST_PTR) != 0);
  if (too_large || refused) {
    if (errcode_ret != nullptr)
      *errcode_ret = too_large ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (!fault("dedicated_gpu") || host_ptr != nullptr)
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
  // The host's fresh pages hold zeros, which would hide a kernel that relies on them. These floats are NaN.
  std::vector<unsigned char> rubbish(size, 0xff);
  return REAL(clCreateBuffer)(context, flags | CL_MEM_COPY_HOST_PTR, size, rubbish.data(), errcode_ret);
}

void* clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size, cl_uint num_events_in_wait_list,
                         const cl_event* event_wait_list, cl_event* event, cl_int* errcode_ret) {
  void* const mapped = REAL(clEnqueueMapBuffer)(command_queue, buffer, blocking_map, map_flags, offset, size,
                                                num_events_in_wait_list, event_wait_list, event, errcode_ret);
  pinned_first = reinterpret_cast<std::uintptr_t>(mapped);
  pinned_end = pinned_first + size;
  return mapped;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void* mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                               cl_event* event) {
  if (reinterpret_cast<std::uintptr_t>(mapped_ptr) == pinned_first) pinned_end = 0;
  return REAL(clEnqueueUnmapMemObject)(command_queue, memobj, mapped_ptr, num_events_in_wait_list,
                                       event_wait_list, event);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id* device_list,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* binary_status, cl_int* errcode_ret) {
  if (!fault("refused_binary")) {
    return REAL(clCreateProgramWithBinary)(context, num_devices, device_list, lengths, binaries,
                                           binary_status, errcode_ret);
  }
  if (errcode_ret != nullptr) *errcode_ret = CL_INVALID_BINARY;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void (*pfn_notify)(cl_program, void*), void* user_data) {
  if (fault("failed_build")) return CL_BUILD_PROGRAM_FAILURE;
  std::string passed = options != nullptr ? options : "";
  // The real driver may not know NVIDIA's option.
  const std::string verbose = "-cl-nv-verbose";
  if (const std::size_t at = passed.find(verbose); at != std::string::npos && fault("dedicated_gpu"))
    passed.replace(at, verbose.size(), "-w");
  return REAL(clBuildProgram)(program, num_devices, device_list, passed.c_str(), pfn_notify, user_data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  if (fault("failed_build") && param_name == CL_PROGRAM_BUILD_LOG) {
    const char* log = fault("unknown_cpu") ? "error: unknown target CPU 'generic'" : "injected build failure";
    return Reply{param_value_size, param_value, param_value_size_ret}.with_text(log);
  }
  return REAL(clGetProgramBuildInfo)(program, device, param_name, param_value_size, param_value,
                                     param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  if (const auto limit = group_limit(kernel); limit && param_name == CL_KERNEL_WORK_GROUP_SIZE)
    return Reply{param_value_size, param_value, param_value_size_ret}.with_number(*limit);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size, param_value,
                                        param_value_size_ret);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size,
                               void* param_value, size_t* param_value_size_ret) {
  if (fault("no_clock")) return Reply{param_value_size, param_value, param_value_size_ret}.with_number(3);
  if (fault("late_status") && event != last_awaited) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value,
                                       param_value_size_ret);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (loses_next_operation()) return CL_OUT_OF_RESOURCES;
  if (const auto limit = group_limit(kernel); limit && local_work_size[0] > *limit)
    return CL_INVALID_WORK_GROUP_SIZE;
  if (fault("skipped_kernels")) return REAL(clEnqueueMarker)(command_queue, event);
  return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                      local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void* ptr, cl_uint num_events_in_wait_list,
                            const cl_event* event_wait_list, cl_event* event) {
  if (loses_next_operation()) return CL_OUT_OF_RESOURCES;
  if (const auto first = reinterpret_cast<std::uintptr_t>(ptr); first >= pinned_first && first < pinned_end)
    count({.pinned_bytes = size});
  const auto write = REAL(clEnqueueWriteBuffer);
  const cl_int status = write(command_queue, buffer, blocking_write, offset, size, ptr,
                              num_events_in_wait_list, event_wait_list, event);
  if (status != CL_SUCCESS || !fault("whole_writes")) return status;
  REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  std::vector<unsigned char> all(size);
  REAL(clEnqueueReadBuffer)(command_queue, buffer, CL_TRUE, 0, size, all.data(), 0, nullptr, nullptr);
  return write(command_queue, buffer, CL_TRUE, 0, size, all.data(), 0, nullptr, nullptr);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
  if (loses_next_operation()) return CL_OUT_OF_RESOURCES;
  return REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                   num_events_in_wait_list, event_wait_list, event);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  if (is_past("lost_waiting", count({}).operations)) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  last_awaited = event_list[num_events - 1];
  return REAL(clWaitForEvents)(num_events, event_list);
}

}  // extern "C"
