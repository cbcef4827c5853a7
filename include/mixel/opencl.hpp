#pragma once

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include "mixel/engine.hpp"

namespace mixel {

/// An engine that works on the application's own context and in-order queue, both of which it retains. It
/// keeps about one time budget of work queued, so the application's commands never wait for much longer.
/// `options.device` is ignored.
MIXEL_API Engine engine_on_queue(cl_context context, cl_device_id device, cl_command_queue queue,
                                 const EngineOptions& options = {});

}  // namespace mixel
