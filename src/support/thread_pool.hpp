#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace mixel::support {

/// The number of threads to use: `cap`, or if that is 0 one a core, less an eighth for the application's own.
/// It is at most 16, because the host's loops are too short for more.
unsigned useful_threads(unsigned cap);

/// Threads that sleep between parallel loops.
class ThreadPool {
 public:
  /// `threads` counts the caller's own.
  explicit ThreadPool(unsigned threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return threads_.size() + 1; }

  /// Calls `work(i)` for each i below `count`, beginning them in order. An exception stops the items not yet
  /// begun and is rethrown here. Several threads may call it at once, and so may `work`.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  struct Loop;

  void work_on(Loop& loop, std::unique_lock<std::mutex>& lock);
  void serve();
  void stop();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable ended_;
  /// The loops that have items not yet begun.
  std::list<Loop*> loops_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace mixel::support
