#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <span>
#include <vector>

#include "mixel/cancel.hpp"

namespace mixel::support {

class ThreadPool;

/// One job's use of a pool. Its calls throw Cancelled between items.
struct Workers {
  ThreadPool& pool;
  CancelToken cancel;

  std::size_t threads() const;

  void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

  /// Calls `work(first, end)` for each run of `length` items.
  void for_ranges(std::size_t count, std::size_t length,
                  const std::function<void(std::size_t first, std::size_t end)>& work) const;

  /// Calls each, several at once.
  void side_by_side(const std::vector<std::function<void()>>& tasks) const {
    for_each(tasks.size(), [&](std::size_t i) { tasks[i](); });
  }

  /// Offers work whose result is needed later to the other threads. If none has begun it by then, the future
  /// does it. When that is destroyed, the work has ended or never begins.
  template <class Work>
  auto ahead(Work work) const {
    const auto task = std::make_shared<std::packaged_task<std::invoke_result_t<Work>()>>(std::move(work));
    auto outcome = task->get_future();
    return std::async(std::launch::deferred,
                      [finish = offer([task] { (*task)(); }), result = std::move(outcome)]() mutable {
                        finish();
                        return result.get();
                      });
  }
  /// ThreadPool::offer.
  std::function<void()> offer(std::function<void()> work) const;

  /// support::touch, shared among the threads.
  void touch(const std::vector<std::span<std::byte>>& regions) const;
};

/// Calls `work(i)` for each i below `count`, beginning them in order, on a pool of its own of at most
/// `threads` threads (0: one a core).
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

/// Takes the page faults of memory whose content does not matter yet.
void touch(std::span<std::byte> region);

}  // namespace mixel::support
