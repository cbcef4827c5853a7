#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <utility>

#include "mixel/cancel.hpp"

// The life of a program: signals, background work and the exit status.
namespace mixel::cli {

enum ExitStatus : int {
  exit_done = 0,
  exit_failure = 1,
  exit_bad_input = 2,
  exit_device_failure = 3,
  exit_not_written = 4,
  exit_interrupted = 130,
};

/// Runs `body` and ends the process with its status, or with the message and status of what it throws.
/// Nothing is torn down first: drivers are slow to unload, and background work may still be running.
[[noreturn]] void run_and_exit(const std::string& command, const std::function<int()>& body);

/// From now on, SIGINT and SIGTERM cancel the returned token in place of ending the process.
/// Call it before any device is opened.
CancelToken cancel_on_signals();

/// Starts `work` on a thread that nobody has to wait for, so it must own all that it uses.
template <class Work>
auto in_background(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

/// Waits about that long for work that cannot be cancelled itself, such as a kernel build, or throws
/// Cancelled.
template <class Value>
bool ready_within(const std::future<Value>& result, std::chrono::milliseconds limit,
                  const CancelToken& cancel) {
  constexpr std::chrono::milliseconds poll{5};
  for (; limit.count() > 0; limit -= poll) {
    if (result.wait_for(poll) == std::future_status::ready) return true;
    cancel.throw_if_cancelled();
  }
  return false;
}

/// The same without a limit.
template <class Value>
Value await(std::future<Value> result, const CancelToken& cancel) {
  ready_within(result, std::chrono::milliseconds::max(), cancel);
  return result.get();
}

}  // namespace mixel::cli
