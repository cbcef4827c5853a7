#pragma once

#include <cstddef>
#include <functional>
#include <future>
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

  /// Starts work whose result is needed later, on a thread of its own if the job may use several. The future
  /// waits for it when it is destroyed.
  template <class Work>
  auto ahead(Work work) const {
    return std::async(threads() > 1 ? std::launch::async : std::launch::deferred, std::move(work));
  }

  /// support::touch, shared among the threads.
  void touch(const std::vector<std::span<std::byte>>& regions) const;
};

/// Calls `work(i)` for each i below `count`, beginning them in order, on a pool of its own of at most
/// `threads` threads (0: one a core).
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

/// Takes the page faults of memory whose content does not matter yet.
void touch(std::span<std::byte> region);

}  // namespace mixel::support
