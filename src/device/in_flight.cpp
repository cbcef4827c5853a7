#include "device/in_flight.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "support/platform.hpp"

namespace mixel::device {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// What even an empty operation is counted as.
constexpr double overhead_ms = 0.01;
/// Bounds the queue when the budget is lifted.
constexpr std::size_t most_in_flight = 512;
/// The gap in which a display's own work gets the GPU.
constexpr std::chrono::microseconds display_pause(250);
/// Naps are short, so that a wrong prediction costs little, and end well before the work does.
constexpr std::chrono::microseconds nap(250);
constexpr Milliseconds least_wait_for_nap(0.6);

/// Yields rather than sleeps: a sleep on Windows can last a whole frame.
void pause_for_display() {
  const auto end = std::chrono::steady_clock::now() + display_pause;
  while (std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

bool is_pending(const cl::Event& event) {
  return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

std::chrono::nanoseconds device_time(const cl::Event& event, cl_profiling_info moment) {
  cl_ulong time = 0;
  check(event.getProfilingInfo(moment, &time), "complete an operation");
  return std::chrono::nanoseconds(time);
}

}  // namespace

InFlight::InFlight(cl::CommandQueue queue, const DeviceInfo& device)
    : queue_(std::move(queue)),
      has_profiling_((queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) != 0),
      is_gpu_(device.type == DeviceInfo::Type::gpu),
      pauses_(device.may_drive_display) {}

void InFlight::submit(Operation operation, const std::function<cl::Event()>& enqueue) {
  const CostModel* cost = operation.cost;
  const double cautious_ms = std::max(overhead_ms, cost != nullptr ? cost->cautious_ms(operation.units) : 0);
  const double likely_ms = cost != nullptr ? cost->likely_ms(operation.units) : 0;
  // While transfers overlap, NVIDIA's driver holds back another client's kernel until the last has ended.
  // On a CPU, a train of quick copies can take several times as long as foreseen.
  const bool is_large_transfer = operation.span.kind == Span::Kind::transfer && !operation.rides_along;
  if (is_large_transfer && operation.budget_ms > 0) wait_for_all();
  make_room(cautious_ms, operation.budget_ms);

  // The entry comes first, so that nothing can throw between queueing an operation and recording it.
  Queued& queued =
      queued_.emplace_back(Queued{std::move(operation), {}, Clock::now(), cautious_ms, likely_ms});
  queued.event = enqueue();
  needs_flush_ = true;
  ms_since_pause_ += cautious_ms;
  if (!queued.operation.rides_along) flush();
  // The host can time an operation only if it runs alone.
  if (!has_profiling_) wait_for_all();
}

void InFlight::make_room(double ms, double budget_ms) {
  if (budget_ms <= 0) {
    if (queued_.size() >= most_in_flight) wait_for_oldest(most_in_flight / 2);
    return;
  }
  if (pauses_ && ms_since_pause_ > 0 && ms_since_pause_ + ms > budget_ms) {
    wait_for_all();
    pause_for_display();
    ms_since_pause_ = 0;
  }
  std::size_t excess = queued_.size();
  for (double total = ms; excess > 0 && total + queued_[excess - 1].cautious_ms <= budget_ms; --excess) {
    total += queued_[excess - 1].cautious_ms;
  }
  wait_for_oldest(excess);
}

void InFlight::wait_for(const CostModel& cost) {
  std::size_t count = queued_.size();
  while (count > 0 && queued_[count - 1].operation.cost != &cost) --count;
  wait_for_oldest(count);
}

void InFlight::wait_for_all() { wait_for_oldest(queued_.size()); }

void InFlight::wait_for_oldest(std::size_t count) {
  if (count == 0) return;
  flush();
  // A GPU's driver may spin a core while it waits.
  if (is_gpu_) sleep_through(count);
  check(queued_[count - 1].event.wait(), "complete an operation");

  for (; count > 0; --count) {
    Queued& done = queued_.front();
    // While other threads use the context, NVIDIA's driver may not yet have marked the earlier ones complete.
    check(done.event.wait(), "complete an operation");
    Operation& operation = done.operation;
    Span& span = operation.span;
    if (has_profiling_) {
      time_on_device(done);
    } else {
      span.start = done.submitted;
      span.duration_ms = Milliseconds(Clock::now() - done.submitted).count();
    }
    last_end_ = span.start + std::chrono::duration_cast<Clock::duration>(Milliseconds(span.duration_ms));
    ms_since_pause_ += std::max(overhead_ms, span.duration_ms) - done.cautious_ms;
    if (operation.cost != nullptr)
      operation.cost->learn(operation.units, span.duration_ms, operation.budget_ms);
    spans_.push_back(std::move(span));
    queued_.pop_front();
  }
}

void InFlight::sleep_through(std::size_t count) const {
  std::chrono::time_point<Clock, Milliseconds> end = last_end_;
  for (std::size_t i = 0; i < count; ++i) {
    end = std::max<decltype(end)>(end, queued_[i].submitted) + Milliseconds(queued_[i].likely_ms);
  }
  while (end - Clock::now() > least_wait_for_nap && is_pending(queued_[count - 1].event)) {
    support::sleep_briefly(nap);
  }
}

void InFlight::time_on_device(Queued& done) {
  const auto start = device_time(done.event, CL_PROFILING_COMMAND_START);
  const auto end = device_time(done.event, CL_PROFILING_COMMAND_END);
  // Nothing starts before it is submitted, and on an idle device it starts at once: so the largest of these
  // differences is the offset between the clocks.
  const Clock::duration offset = done.submitted.time_since_epoch() - start;
  clock_offset_ = std::max(offset, clock_offset_.value_or(offset));
  done.operation.span.start = Clock::time_point(start + *clock_offset_);
  done.operation.span.duration_ms = std::max(0.0, Milliseconds(end - start).count());
}

void InFlight::flush() {
  if (std::exchange(needs_flush_, false)) check(queue_.flush(), "submit work to the device");
}

void InFlight::abandon() noexcept {
  if (queued_.empty()) return;
  const cl::Event& last = queued_.back().event;
  if (last() == nullptr || queue_.flush() != CL_SUCCESS || last.wait() != CL_SUCCESS) queue_.finish();
  queued_.clear();
}

std::vector<Span> InFlight::take_spans() { return std::exchange(spans_, {}); }

}  // namespace mixel::device
