#pragma once

// The one place that includes OpenCL. A later call would link, and then crash on a 1.1 platform.
#define CL_TARGET_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 110
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>

#include <string_view>

namespace mixel::device {

/// Throws DeviceError, with a remedy, unless `status` is CL_SUCCESS. `action` completes "could not ...".
void check(cl_int status, std::string_view action);

}  // namespace mixel::device
