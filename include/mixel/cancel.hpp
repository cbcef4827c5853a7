#pragma once

#include <atomic>
#include <memory>

#include "mixel/error.hpp"

namespace mixel {

/// Asks running work to stop. Copies share one flag; cancel() is safe from any thread or a signal handler.
class CancelToken {
 public:
  void cancel() const noexcept { flag_->store(true); }
  bool cancelled() const noexcept { return flag_->load(); }
  void throw_if_cancelled() const {
    if (cancelled()) throw Cancelled();
  }

 private:
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace mixel
