#pragma once

#include <filesystem>
#include <string>

#include "mixel/devices.hpp"

// PoCL compiles each kernel twice, for its launches and for a binary to keep, and a process compiles only one
// at a time. So on a first run a program may leave the binaries, and CLBlast's kernels, to copies of itself.
// All share PoCL's cache on disk. A copy that fails costs only time.
namespace mixel::device {

/// For the whole process, and so not for a library to call. Given only that argument, the program must call
/// run_side_build().
void allow_side_builds(const std::filesystem::path& program, const std::string& argument);

/// Has another process put the program of that text in the cache. False if none can.
bool start_side_build(const DeviceInfo& device, const std::string& text);

/// The same for CLBlast's kernels, unless a product has been warmed up.
void start_side_products(const DeviceInfo& device);

/// Call it before warming up a product. It waits if another process is compiling for that.
void await_side_products();

/// Without this call, side builds end with the process, unfinished.
void await_side_builds();

/// Does the one build that standard input describes.
void run_side_build();

}  // namespace mixel::device
