#pragma once

#include <string>
#include <vector>

#include "mixel/profile.hpp"

namespace mixel::report {

/// A timeline in Chrome's trace event format, with tracks for host stages, kernels, transfers and the gaps
/// in which the device was idle.
std::string trace_json(std::vector<Span> spans, const std::string& device_name);

}  // namespace mixel::report
