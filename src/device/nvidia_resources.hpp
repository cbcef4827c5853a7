#pragma once

#include <cstddef>
#include <string>

#include "mixel/profile.hpp"

namespace mixel::device {

/// A kernel's registers, from the log of a build with -cl-nv-verbose; 0 if it does not tell.
std::size_t nvidia_registers(const std::string& build_log, const std::string& kernel);

/// The share of a multiprocessor's threads that can be resident; `capability` is 10 x major + minor.
double nvidia_occupancy(unsigned capability, const KernelResources& kernel);

}  // namespace mixel::device
