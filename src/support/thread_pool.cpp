#include "support/thread_pool.hpp"

#include <utility>

namespace mixel::support {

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
  }
}

void ThreadPool::drain() {
  try {
    for (std::size_t i = next_++; i < count_; i = next_++) (*work_)(i);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    next_ = count_;
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace mixel::support
