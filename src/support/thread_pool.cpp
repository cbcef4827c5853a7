#include "support/thread_pool.hpp"

#include <algorithm>
#include <exception>

#include "support/platform.hpp"

namespace mixel::support {

unsigned useful_threads(unsigned cap) {
  const unsigned cores = usable_cores();
  return std::min(cap > 0 ? cap : cores - cores / 8, 16U);
}

struct ThreadPool::Loop {
  const std::function<void(std::size_t)>& work;
  std::size_t count = 0;
  std::size_t next = 0;
  std::size_t running = 0;
  std::exception_ptr failure = nullptr;
};

ThreadPool::ThreadPool(unsigned threads) {
  try {
    for (unsigned i = 1; i < threads; ++i) threads_.emplace_back(&ThreadPool::serve, this);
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
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 0) return;
  Loop loop{work, count};
  std::unique_lock lock(mutex_);
  loops_.push_back(&loop);
  for (std::size_t i = 1; i < count && i <= threads_.size(); ++i) posted_.notify_one();
  work_on(loop, lock);
  ended_.wait(lock, [&] { return loop.running == 0; });
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::work_on(Loop& loop, std::unique_lock<std::mutex>& lock) {
  ++loop.running;
  while (loop.next < loop.count && !loop.failure) {
    const std::size_t item = loop.next++;
    lock.unlock();
    try {
      loop.work(item);
      lock.lock();
    } catch (...) {
      lock.lock();
      if (!loop.failure) loop.failure = std::current_exception();
    }
  }
  loops_.remove(&loop);
  if (--loop.running == 0) ended_.notify_all();
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [this] { return stopping_ || !loops_.empty(); });
    if (stopping_) return;
    work_on(*loops_.front(), lock);
  }
}

}  // namespace mixel::support
