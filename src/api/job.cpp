#include <chrono>
#include <utility>

#include "mixel/engine.hpp"

namespace mixel {

Job::Job(const CancelToken& cancel, std::future<Result> result)
    : cancel_(cancel), result_(std::move(result)) {}

Job::Job(Job&& other) noexcept
    : cancel_(std::exchange(other.cancel_, {})), result_(std::move(other.result_)) {}

Job& Job::operator=(Job&& other) noexcept {
  if (this == &other) return *this;
  stop();
  cancel_ = std::exchange(other.cancel_, {});
  result_ = std::move(other.result_);
  return *this;
}

Job::~Job() { stop(); }

void Job::stop() noexcept {
  if (!result_.valid()) return;
  cancel_.cancel();
  result_.wait();
}

bool Job::ready() const {
  return !result_.valid() || result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Result Job::get() {
  if (!result_.valid()) throw Error("this job's result has already been taken");
  return result_.get();
}

}  // namespace mixel
