#include "support/thread_pool.hpp"

#include <algorithm>
#include <exception>

#include "support/platform.hpp"

namespace mixel::support {

namespace {

/// Yielding all the time would slow the core's other hardware thread.
template <class Ready>
void idle(Ready ready) {
#if defined(__x86_64__) && defined(__GNUC__)
  for (int i = 0; i < 256; ++i) {
    if (ready()) return;
    __builtin_ia32_pause();
  }
#endif
  if (!ready()) std::this_thread::yield();
}

}  // namespace

unsigned useful_threads(unsigned cap) {
  const unsigned cores = usable_cores();
  return std::min(cap > 0 ? cap : cores - cores / 8, 16U);
}

struct ThreadPool::Job {
  const std::function<void(std::size_t)>& work;
  std::size_t count;
  alignas(64) std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
};

ThreadPool::ThreadPool(unsigned threads, std::chrono::microseconds vigil) : vigil_(vigil) {
  try {
    for (unsigned i = 1; i < threads; ++i) helpers_.emplace_back(&ThreadPool::help, this);
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

template <class Ready>
void ThreadPool::wait_until(std::condition_variable& signal, Ready ready) {
  const auto bedtime = std::chrono::steady_clock::now() + vigil_;
  while (!ready() && std::chrono::steady_clock::now() < bedtime) idle(ready);
  if (ready()) return;
  std::unique_lock lock(mutex_);
  ++sleepers_;
  signal.wait(lock, ready);
  --sleepers_;
}

void ThreadPool::wake(std::condition_variable& signal) {
  if (sleepers_ == 0) return;
  // One that has just found nothing ready holds the lock until it sleeps.
  { const std::scoped_lock lock(mutex_); }
  signal.notify_all();
}

void ThreadPool::stop() {
  stopping_ = true;
  wake(posted_);
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  Job job{work, count};
  const auto take = [](Desk& desk) { return !desk.taken.exchange(true); };
  const auto desk = count > 1 && !helpers_.empty() ? std::ranges::find_if(desks_, take) : desks_.end();
  if (desk != desks_.end()) {
    desk->job = &job;
    ++posts_;
    wake(posted_);
  }
  drain(job);
  if (desk != desks_.end()) {
    desk->job = nullptr;
    wait_until(drained_, [&] { return desk->busy == 0; });
    desk->taken = false;
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

void ThreadPool::help() {
  for (std::size_t seen = 0;;) {
    wait_until(posted_, [&] { return stopping_ || posts_ != seen; });
    if (stopping_) return;
    seen = posts_;
    for (Desk& desk : desks_) {
      if (desk.job == nullptr) continue;
      ++desk.busy;
      if (Job* const job = desk.job) drain(*job);
      if (--desk.busy == 0) wake(drained_);
    }
  }
}

void ThreadPool::drain(Job& job) {
  try {
    for (std::size_t i = job.next++; i < job.count; i = job.next++) job.work(i);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    job.next = job.count;
    if (!job.failure) job.failure = std::current_exception();
  }
}

}  // namespace mixel::support
