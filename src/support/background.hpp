#pragma once

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "mixel/cancel.hpp"

namespace mixel::support {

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
  // By the clock, since a poll on Windows can take three times as long.
  const auto start = std::chrono::steady_clock::now();
  while (duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start) < limit) {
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

}  // namespace mixel::support
