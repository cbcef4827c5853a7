#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace mixel::support {

/// Threads that wait between jobs, for passes so short that starting threads would take as long.
class ThreadPool {
 public:
  /// Counts the caller's own.
  explicit ThreadPool(unsigned threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return helpers_.size() + 1; }

  /// Calls `work(i)` for each i below `count`. An exception stops the items not yet begun and is rethrown
  /// here. One call at a time.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  void help();
  void drain();
  void stop();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable drained_;
  const std::function<void(std::size_t)>* work_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  unsigned busy_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace mixel::support
