#pragma once

#include <cstddef>
#include <functional>
#include <future>

#include "mixel/cancel.hpp"

namespace mixel::support {

class ThreadPool;

/// One job's use of a thread pool. Its calls throw Cancelled between items.
struct Workers {
  ThreadPool& pool;
  CancelToken cancel;

  void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;
  /// Calls `work(first, end)` for each run of `length` items.
  void for_ranges(std::size_t count, std::size_t length,
                  const std::function<void(std::size_t first, std::size_t end)>& work) const;

  /// Starts work on a thread of its own. If the job has only one thread, the work waits until the future is
  /// asked.
  template <class Work>
  auto start(Work work) const {
    return std::async(threads() > 1 ? std::launch::async : std::launch::deferred, std::move(work));
  }

  std::size_t threads() const;
};

/// Calls `work(i)` for each i below `count`, beginning them in order, on a pool of its own of at most
/// `threads` threads (0: one a core).
void parallel_for(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace mixel::support
