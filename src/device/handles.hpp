#pragma once

// What cl_context and its kin point to, so that the users of this layer need no OpenCL header.
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_kernel;
struct _cl_mem;
