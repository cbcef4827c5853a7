#pragma once

#include <memory>

#include "mixel/settings.hpp"
#include "support/platform.hpp"

// PoCL compiles one kernel at a time in a process. So on a first run a copy of this program compiles those
// that the pipeline builds last, into the caches that both share. A copy that fails costs only time.
namespace mixel::cli {

/// Given only this argument, the program must call run_compile_helper().
inline constexpr const char* compile_helper_argument = "--compile-helper";

/// The copy ends when the result is destroyed. That is null if a copy would be of no use, or cannot start.
std::unique_ptr<support::ChildProcess> start_compile_helper(const io::Settings& settings);

int run_compile_helper();

}  // namespace mixel::cli
