#pragma once

#include <atomic>
#include <memory>

#include "mixel/error.hpp"

namespace mixel {

/// Asks running work to stop. Copies share one flag; cancel() is safe from any thread or a signal handler.
class CancelToken {
 public:
  CancelToken() = default;
  /// There is no moving, which would leave a token without its flag.
  CancelToken(const CancelToken&) = default;
  CancelToken& operator=(const CancelToken&) = default;

  /// A new token that is cancelled along with this one, but can also be cancelled alone.
  CancelToken child() const {
    CancelToken token;
    token.flag_->parent = flag_;
    return token;
  }

  void cancel() const noexcept { flag_->raised = true; }
  bool cancelled() const noexcept {
    const Flag* flag = flag_.get();
    while (flag != nullptr && !flag->raised) flag = flag->parent.get();
    return flag != nullptr;
  }
  void throw_if_cancelled() const {
    if (cancelled()) throw Cancelled();
  }

 private:
  struct Flag {
    std::atomic<bool> raised{false};
    std::shared_ptr<const Flag> parent;
  };
  std::shared_ptr<Flag> flag_ = std::make_shared<Flag>();
};

}  // namespace mixel
