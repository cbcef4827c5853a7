#include "support/thread_pool.hpp"

#include <chrono>
#include <utility>

namespace mixel::support {
namespace {

/// Waking a thread can take as long as its share of a pass, and passes come in quick succession.
template <class Condition>
void poll_briefly(const Condition& done) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(150);
  while (!done() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

}  // namespace

ThreadPool::ThreadPool(unsigned threads) {
  try {
    for (unsigned i = 1; i < threads; ++i) helpers_.emplace_back(&ThreadPool::help, this);
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  {
    const std::scoped_lock lock(mutex_);
    work_ = &work;
    count_ = count;
    next_ = 0;
  }
  if (count > 1) posted_.notify_all();
  drain();
  poll_briefly([this] { return busy_ == 0; });
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [this] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::help() {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [this] { return stopping_ || next_ < count_; });
    if (stopping_) return;
    ++busy_;
    lock.unlock();
    drain();
    lock.lock();
    if (--busy_ == 0) drained_.notify_one();
    lock.unlock();
    poll_briefly([this] { return next_ < count_; });
    lock.lock();
  }
}

void ThreadPool::drain() {
  try {
    for (std::size_t i = next_++; i < count_; i = next_++) (*work_)(i);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    next_ = count_.load();
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace mixel::support
