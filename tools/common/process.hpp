#pragma once

#include <functional>
#include <string>

#include "mixel/cancel.hpp"
#include "support/background.hpp"

// The life of a program: signals, background work and the exit status.
namespace mixel::cli {

enum ExitStatus : int {
  exit_done = 0,
  exit_failure = 1,
  exit_bad_input = 2,
  exit_device_failure = 3,
  exit_not_written = 4,
  exit_poor_result = 5,
  exit_interrupted = 130,
};

/// Runs `body` and ends the process with its status, or with the message and status of what it throws.
/// Nothing is torn down first: drivers are slow to unload, and background work may still be running.
[[noreturn]] void run_and_exit(const std::string& command, const std::function<int()>& body);

/// From now on, SIGINT, SIGTERM and SIGHUP cancel the returned token in place of ending the process.
/// Call it before any device is opened.
CancelToken cancel_on_signals();

using support::await;
using support::in_background;

}  // namespace mixel::cli
