#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "device/cost_model.hpp"
#include "device/opencl.hpp"
#include "mixel/devices.hpp"
#include "mixel/profile.hpp"

namespace mixel::device {

/// One launch, transfer or product.
struct Operation {
  /// Its start and duration are filled in when it has run.
  Span span;
  /// Learns from it, if there is one.
  CostModel* cost = nullptr;
  std::size_t units = 0;
  double budget_ms = 0;
  /// Too small to be worth a submission of its own.
  bool rides_along = false;
};

/// The operations in a queue that have not been seen to end. Keeps them within a budget, and times them.
class InFlight {
 public:
  InFlight(cl::CommandQueue queue, const DeviceInfo& device);

  /// Waits until there is room for the operation, and has `enqueue` queue it.
  void submit(Operation operation, const std::function<cl::Event()>& enqueue);

  /// Waits for every operation that `cost` will learn from.
  void wait_for(const CostModel& cost);
  void wait_for_all();
  /// Waits for all, learning nothing and ignoring errors.
  void abandon() noexcept;

  std::vector<Span> take_spans();

 private:
  using Clock = std::chrono::steady_clock;

  struct Queued {
    Operation operation;
    cl::Event event;
    Clock::time_point submitted;
    double cautious_ms = 0;
    double likely_ms = 0;
  };

  void make_room(double ms, double budget_ms);
  void wait_for_oldest(std::size_t count);
  void sleep_through(std::size_t count) const;
  void time_on_device(Queued& done);
  void flush();

  cl::CommandQueue queue_;
  bool has_profiling_;
  bool is_gpu_;
  bool pauses_;

  std::deque<Queued> queued_;
  bool needs_flush_ = false;
  double ms_since_pause_ = 0;
  /// The host's clock minus the device's.
  std::optional<Clock::duration> clock_offset_;
  Clock::time_point last_end_;
  std::vector<Span> spans_;
};

}  // namespace mixel::device
