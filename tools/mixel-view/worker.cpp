#include "worker.hpp"

#include <utility>

namespace mixel::view {

Worker::Worker()
    : thread_([this] {
        while (const auto task = next()) task();
      }) {}

Worker::~Worker() {
  add(nullptr);
  thread_.join();
}

void Worker::add(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  added_.notify_one();
}

std::function<void()> Worker::next() {
  std::unique_lock lock(mutex_);
  added_.wait(lock, [this] { return !tasks_.empty(); });
  auto task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

}  // namespace mixel::view
