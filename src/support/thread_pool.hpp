#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace mixel::support {

/// `cap`, or if that is 0 one a core, less an eighth for the application's own threads. The host's passes
/// take a millisecond, so more than 16 cost more to wake than they save.
unsigned useful_threads(unsigned cap);

/// Bridges the gaps between the passes of one analysis, such as several rounds on a GPU.
inline constexpr std::chrono::microseconds brief_vigil{4000};

/// Threads that wait between jobs, for passes so short that starting threads would take as long.
class ThreadPool {
 public:
  /// `threads` counts the caller's own. After a job they stay awake for `vigil`, since waking them takes as
  /// long as a short pass.
  explicit ThreadPool(unsigned threads, std::chrono::microseconds vigil = {});
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  std::size_t size() const { return helpers_.size() + 1; }

  /// Calls `work(i)` for each i below `count`. Each thread begins on a stretch of its own, so that pass after
  /// pass it finds its planes in its own cache. An exception stops the items not yet begun and is rethrown
  /// here. Several threads may call it at once, and so may `work`.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work);

  /// Has a helper do the work when one is free. It must not throw. The function that is returned does the
  /// work if none has begun it, and else helps until it is done. Once that is destroyed, the work has ended
  /// or never begins.
  std::function<void()> offer(std::function<void()> work);

 private:
  class Stretch;
  struct Job;
  struct Errand;
  /// Where a job is offered to the helpers. On a cache line of its own.
  struct alignas(64) Desk {
    std::atomic<bool> taken = false;
    std::atomic<Job*> job = nullptr;
    /// The helpers that may have seen the job.
    std::atomic<unsigned> busy = 0;
  };

  void help(unsigned seat);
  void serve_desks();
  void run_errands();
  void help_until_done(const Errand& errand);
  void announce();
  void drain(Job& job);
  void stop();
  template <class Ready>
  void wait_until(std::condition_variable& signal, Ready ready);
  void wake(std::condition_variable& signal);

  std::chrono::microseconds vigil_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable drained_;
  std::array<Desk, 8> desks_;
  std::deque<std::shared_ptr<Errand>> errands_;
  std::atomic<bool> has_errands_ = false;
  std::atomic<std::size_t> posts_ = 0;
  std::atomic<unsigned> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace mixel::support
