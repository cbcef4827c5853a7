#include "support/thread_pool.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>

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

constexpr unsigned most_useful_threads = 16;

/// Errands allocate, and the heap keeps what is freed for each thread apart.
constexpr unsigned errand_seats = 4;

/// Which stretch of a job is this thread's own.
thread_local unsigned own_seat = 0;

}  // namespace

unsigned useful_threads(unsigned cap) {
  const unsigned cores = usable_cores();
  return std::min(cap > 0 ? cap : cores - cores / 8, most_useful_threads);
}

/// Items that are yet to be begun. Its own thread takes them from the front, and the others from the back.
class alignas(64) ThreadPool::Stretch {
 public:
  void set(std::uint32_t first, std::uint32_t end) { left_.store({first, end}, std::memory_order_relaxed); }

  std::optional<std::uint32_t> take(bool from_front) {
    for (Range left = left_; left.first < left.end;) {
      const Range rest = from_front ? Range{left.first + 1, left.end} : Range{left.first, left.end - 1};
      if (left_.compare_exchange_weak(left, rest)) return from_front ? left.first : rest.end;
    }
    return std::nullopt;
  }

 private:
  struct alignas(8) Range {
    std::uint32_t first;
    std::uint32_t end;
  };
  std::atomic<Range> left_;
};

struct ThreadPool::Job {
  const std::function<void(std::size_t)>& work;
  std::span<Stretch> stretches;
  std::exception_ptr failure;
};

struct ThreadPool::Errand {
  std::function<void()> work;
  std::atomic<bool> claimed = false;
  std::atomic<bool> done = false;

  /// Returns false if another thread has claimed it.
  bool try_to_do(bool wanted) {
    if (claimed.exchange(true)) return false;
    if (wanted) work();
    work = nullptr;
    done = true;
    return true;
  }
};

ThreadPool::ThreadPool(unsigned threads, std::chrono::microseconds vigil) : vigil_(vigil) {
  try {
    for (unsigned i = 1; i < threads; ++i) helpers_.emplace_back(&ThreadPool::help, this, i);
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

void ThreadPool::announce() {
  ++posts_;
  wake(posted_);
}

void ThreadPool::stop() {
  stopping_ = true;
  wake(posted_);
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::array<Stretch, most_useful_threads> stretches;
  const std::size_t seats = std::min(size(), stretches.size());
  const auto edge = [&](std::size_t seat) { return std::uint32_t((seat * count + seats - 1) / seats); };
  for (std::size_t seat = 0; seat < seats; ++seat) stretches[seat].set(edge(seat), edge(seat + 1));
  Job job{work, std::span(stretches).first(seats)};
  const auto take = [](Desk& desk) { return !desk.taken.exchange(true); };
  const auto desk = count > 1 && !helpers_.empty() ? std::ranges::find_if(desks_, take) : desks_.end();
  if (desk != desks_.end()) {
    desk->job = &job;
    announce();
  }
  drain(job);
  if (desk != desks_.end()) {
    desk->job = nullptr;
    wait_until(drained_, [&] { return desk->busy == 0; });
    desk->taken = false;
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

std::function<void()> ThreadPool::offer(std::function<void()> work) {
  const auto errand = std::make_shared<Errand>();
  errand->work = std::move(work);
  const auto finish = [this, errand](bool wanted) {
    if (!errand->try_to_do(wanted)) help_until_done(*errand);
  };
  const std::shared_ptr<void> withdrawal(nullptr, [finish](void*) { finish(false); });
  if (!helpers_.empty()) {
    const std::scoped_lock lock(mutex_);
    errands_.push_back(errand);
    has_errands_ = true;
  }
  announce();
  return [finish, withdrawal] { finish(true); };
}

void ThreadPool::run_errands() {
  // Whoever clears the flag has the first, so that the helpers do not queue for the lock.
  while (has_errands_ && has_errands_.exchange(false)) {
    std::unique_lock lock(mutex_);
    if (errands_.empty()) return;
    const std::shared_ptr<Errand> errand = errands_.front();
    errands_.pop_front();
    has_errands_ = !errands_.empty();
    lock.unlock();
    if (has_errands_) announce();
    if (errand->try_to_do(true)) announce();
  }
}

void ThreadPool::serve_desks() {
  for (Desk& desk : desks_) {
    if (desk.job == nullptr) continue;
    ++desk.busy;
    if (Job* const job = desk.job) drain(*job);
    if (--desk.busy == 0) wake(drained_);
  }
}

void ThreadPool::help(unsigned seat) {
  own_seat = seat;
  for (std::size_t seen = 0;;) {
    wait_until(posted_, [&] { return stopping_ || posts_ != seen; });
    if (stopping_) return;
    seen = posts_;
    if (seat <= errand_seats) run_errands();
    serve_desks();
  }
}

void ThreadPool::help_until_done(const Errand& errand) {
  while (!errand.done) {
    const std::size_t seen = posts_;
    serve_desks();
    wait_until(posted_, [&] { return errand.done || posts_ != seen; });
  }
}

void ThreadPool::drain(Job& job) {
  try {
    for (std::size_t k = 0; k < job.stretches.size(); ++k) {
      Stretch& stretch = job.stretches[(own_seat + k) % job.stretches.size()];
      while (const auto i = stretch.take(k == 0)) job.work(*i);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    for (Stretch& stretch : job.stretches) stretch.set(0, 0);
    if (!job.failure) job.failure = std::current_exception();
  }
}

}  // namespace mixel::support
