#include "device/opencl.hpp"

#include <string>

#include "mixel/error.hpp"

namespace mixel::device {
namespace {

std::string status_name(cl_int status) {
#define MIXEL_STATUS(name) \
  case name:               \
    return #name
  switch (status) {
    MIXEL_STATUS(CL_DEVICE_NOT_FOUND);
    MIXEL_STATUS(CL_DEVICE_NOT_AVAILABLE);
    MIXEL_STATUS(CL_COMPILER_NOT_AVAILABLE);
    MIXEL_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    MIXEL_STATUS(CL_OUT_OF_RESOURCES);
    MIXEL_STATUS(CL_OUT_OF_HOST_MEMORY);
    MIXEL_STATUS(CL_PROFILING_INFO_NOT_AVAILABLE);
    MIXEL_STATUS(CL_BUILD_PROGRAM_FAILURE);
    MIXEL_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    MIXEL_STATUS(CL_INVALID_VALUE);
    MIXEL_STATUS(CL_INVALID_PLATFORM);
    MIXEL_STATUS(CL_INVALID_DEVICE);
    MIXEL_STATUS(CL_INVALID_CONTEXT);
    MIXEL_STATUS(CL_INVALID_COMMAND_QUEUE);
    MIXEL_STATUS(CL_INVALID_MEM_OBJECT);
    MIXEL_STATUS(CL_INVALID_BUILD_OPTIONS);
    MIXEL_STATUS(CL_INVALID_KERNEL_NAME);
    MIXEL_STATUS(CL_INVALID_ARG_INDEX);
    MIXEL_STATUS(CL_INVALID_ARG_VALUE);
    MIXEL_STATUS(CL_INVALID_ARG_SIZE);
    MIXEL_STATUS(CL_INVALID_KERNEL_ARGS);
    MIXEL_STATUS(CL_INVALID_WORK_GROUP_SIZE);
    MIXEL_STATUS(CL_INVALID_BUFFER_SIZE);
    default:
      return "error " + std::to_string(status);
  }
#undef MIXEL_STATUS
}

DeviceError failure(cl_int status, const std::string& cause) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_OUT_OF_HOST_MEMORY:
      return {"out_of_device_memory", cause + "Memory ran out: close other programs."};
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_COMMAND_QUEUE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return {"device_reset", cause + "The device was reset or ran out of memory."};
    default:
      return {"device_failed", cause + "Check the driver."};
  }
}

}  // namespace

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  throw failure(status, "OpenCL could not " + std::string(action) + " (" + status_name(status) + "). ");
}

}  // namespace mixel::device
