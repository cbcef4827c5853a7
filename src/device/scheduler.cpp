#include "device/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "device/in_flight.hpp"
#include "device/state.hpp"

namespace mixel::device {
namespace {

constexpr std::size_t most_groups = 65535;
constexpr std::size_t least_transfer_bytes = std::size_t{64} << 10;

/// Gloomy rates for one compute unit, some ten times below the slowest device's.
double gloomy_ms(const DeviceInfo& device, double bytes, double flops) {
  constexpr double bytes_per_ms = 0.5e6;
  constexpr double flops_per_ms = 2e6;
  return (bytes / bytes_per_ms + flops / flops_per_ms) / static_cast<double>(device.compute_units);
}

CostModel::Prior kernel_prior(const DeviceInfo& device, const Launch& launch) {
  // A GPU's compute unit runs about this many work-items side by side.
  const std::size_t resident_items = device.type == DeviceInfo::Type::gpu ? 2048 : 1;
  return {.least_units = device.compute_units,
          .first_units =
              device.compute_units * std::clamp<std::size_t>(resident_items / launch.group_size, 1, 16),
          .ms_per_unit =
              launch.blocks_per_group * gloomy_ms(device, launch.bytes_per_block, launch.flops_per_block)};
}

CostModel::Prior transfer_prior(const DeviceInfo& device) {
  // However fast the last transfer was, the next may be the first to touch its pages.
  const double untouched_bytes_per_ms = device.type == DeviceInfo::Type::cpu ? 1e6 : 2e6;
  return {.least_units = least_transfer_bytes,
          .first_units = std::size_t{1} << 20,
          .ms_per_unit = 1 / untouched_bytes_per_ms,
          .least_ms_per_unit = 1 / untouched_bytes_per_ms};
}

/// Sizes within about a fifth of each other share a class, so that what one subject taught serves the next.
long size_class(double size) { return std::lround(4 * std::log2(size + 1)); }

Span span_of(std::string_view name, Span::Kind kind, double bytes, double flops) {
  return {.name = std::string(name), .kind = kind, .start = {}, .bytes = bytes, .flops = flops};
}

}  // namespace

class Scheduler::Impl {
 public:
  Impl(Session::State& session, cl::CommandQueue queue, const CancelToken& cancel)
      : session_(session), queue_(std::move(queue)), cancel_(cancel), in_flight_(queue_, device()) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  ~Impl() {
    in_flight_.abandon();
    // Each new shape of volume brings new kinds of work, which must not pile up for ever.
    constexpr std::size_t most_remembered = 1024;
    const std::lock_guard lock(session_.costs_mutex);
    if (session_.costs.size() < most_remembered) costs_.merge(session_.costs);
    session_.costs.swap(costs_);
  }

  /// Runs `work`, and leaves nothing in flight if it throws.
  template <class Work>
  void safely(const Work& work) {
    try {
      work();
    } catch (...) {
      in_flight_.abandon();
      throw;
    }
  }

  void run(Kernel& kernel, const Launch& launch) {
    if (launch.end_block <= launch.first_block) return;
    const std::string_view name = launch.name.empty() ? kernel.name() : launch.name;
    const std::size_t per_group = launch.blocks_per_group;
    const std::size_t blocks = launch.end_block - launch.first_block;
    const std::size_t groups = (blocks + per_group - 1) / per_group;
    // PoCL would compile the kernel again for a grid of 65,535 work-items or more.
    const std::size_t limit = session_.facts.is_pocl ? (most_groups - 1) / launch.group_size : most_groups;
    CostModel& cost = cost_of({kernel.state().program.get(), kernel.name() + ' ' + std::string(name),
                               size_class(launch.bytes_per_block * launch.blocks_per_group),
                               size_class(launch.flops_per_block * launch.blocks_per_group)},
                              kernel_prior(device(), launch));

    for (std::size_t done = 0; done < groups;) {
      Operation chunk = next_chunk(cost, std::min(groups - done, limit));
      const std::size_t count = chunk.units;
      const std::size_t first = launch.first_block + done * per_group;
      const std::size_t end = std::min<std::size_t>(first + count * per_group, launch.end_block);
      const auto size = static_cast<double>(end - first);
      chunk.span =
          span_of(name, Span::Kind::kernel, size * launch.bytes_per_block, size * launch.flops_per_block);
      in_flight_.submit(std::move(chunk),
                        [&] { return enqueue(kernel, first, end, count, launch.group_size); });
      done += count;
    }
  }

  void warm_up(Kernel& kernel, std::size_t group_size) {
    cancel_.throw_if_cancelled();
    in_flight_.submit({.span = span_of("warm-up", Span::Kind::kernel, 0, 0), .budget_ms = session_.chunk_ms},
                      [&] { return enqueue(kernel, 0, 0, 1, group_size); });
  }

  /// `copy(queue, start, bytes, event)` queues one part of a transfer.
  template <class Copy>
  void transfer(const char* direction, std::size_t bytes, std::string_view name, const Copy& copy) {
    CostModel& cost = cost_of({nullptr, direction, 0, 0}, transfer_prior(device()));
    for (std::size_t done = 0; done < bytes;) {
      Operation chunk = next_chunk(cost, bytes - done);
      const std::size_t count = chunk.units;
      chunk.span = span_of(name, Span::Kind::transfer, static_cast<double>(count), 0);
      chunk.rides_along = count < least_transfer_bytes;
      in_flight_.submit(std::move(chunk), [&] {
        cl::Event event;
        check(copy(queue_(), done, count, &event()), direction);
        return event;
      });
      done += count;
    }
  }

  void copy_to_image(const Buffer& from, const Buffer& image, const ImageSize& size) {
    const auto plane_bytes = static_cast<double>(size.plane_bytes());
    CostModel& cost = cost_of({nullptr, std::string(image_copy_name), size_class(plane_bytes), 0},
                              {.ms_per_unit = plane_bytes * transfer_prior(device()).ms_per_unit});
    for (std::size_t done = 0; done < size.depth;) {
      Operation chunk = next_chunk(cost, size.depth - done);
      const std::size_t origin[] = {0, 0, done};
      const std::size_t region[] = {size.width, size.height, chunk.units};
      chunk.span = span_of(image_copy_name, Span::Kind::transfer, plane_bytes * double(chunk.units), 0);
      in_flight_.submit(std::move(chunk), [&] {
        cl::Event event;
        check(clEnqueueCopyBufferToImage(queue_(), from.handle(), image.handle(), done * size.plane_bytes(),
                                         origin, region, 0, nullptr, &event()),
              "copy to an image");
        return event;
      });
      done += region[2];
    }
  }

  void gemm(const Gemm& product, std::string_view name) {
    const auto [m, n, k] = std::tuple(product.m, product.n, product.k);
    if (m == 0 || n == 0) return;
    const auto flops = static_cast<double>(2 * m * n * k);
    const auto bytes = static_cast<double>(sizeof(float) * (m * k + k * n + m * n));
    CostModel& cost = cost_of({nullptr, std::string(name), 0, size_class(flops)},
                              {.ms_per_unit = gloomy_ms(device(), bytes, flops)});
    Operation whole = next_chunk(cost, 1);
    whole.span = span_of(name, Span::Kind::kernel, bytes, flops);
    in_flight_.submit(std::move(whole), [&] { return session_.multiplier->enqueue(queue_, product); });
  }

  InFlight& in_flight() { return in_flight_; }
  const DeviceInfo& device() const { return session_.facts.info; }

 private:
  /// Works on a copy of the session's model, so that schedulers on other threads need no lock to learn.
  CostModel& cost_of(const WorkKind& kind, const CostModel::Prior& prior) {
    if (const auto own = costs_.find(kind); own != costs_.end()) return own->second;
    const std::lock_guard lock(session_.costs_mutex);
    const auto known = session_.costs.find(kind);
    return costs_.emplace(kind, known != session_.costs.end() ? known->second : CostModel(prior))
        .first->second;
  }

  Operation next_chunk(CostModel& cost, std::size_t remaining) {
    cancel_.throw_if_cancelled();
    const double budget_ms = session_.chunk_ms;
    if (cost.is_ramping(remaining, budget_ms)) in_flight_.wait_for(cost);
    return {
        .span = {}, .cost = &cost, .units = cost.next_chunk(remaining, budget_ms), .budget_ms = budget_ms};
  }

  cl::Event enqueue(Kernel& kernel, std::size_t first, std::size_t end, std::size_t groups,
                    std::size_t group_size) {
    kernel.require_group(group_size);
    kernel.set(0, static_cast<cl_uint>(first));
    kernel.set(1, static_cast<cl_uint>(end));
    cl::Event event;
    const cl_int status = queue_.enqueueNDRangeKernel(kernel.state().kernel, cl::NullRange,
                                                      groups * group_size, group_size, nullptr, &event);
    if (status != CL_SUCCESS) check(status, "launch " + kernel.name());
    return event;
  }

  Session::State& session_;
  cl::CommandQueue queue_;
  CancelToken cancel_;
  CostModels costs_;
  InFlight in_flight_;
};

Scheduler::Scheduler(Session& session, const CancelToken& cancel)
    : impl_(std::make_unique<Impl>(session.state(), session.state().queue, cancel)) {}

Scheduler::Scheduler(Session& session, _cl_command_queue* queue)
    : impl_(std::make_unique<Impl>(session.state(), cl::CommandQueue(queue, true), CancelToken())) {}

Scheduler::~Scheduler() = default;

void Scheduler::run(Kernel& kernel, const Launch& launch) {
  impl_->safely([&] { impl_->run(kernel, launch); });
}

void Scheduler::warm_up(Kernel& kernel, std::size_t group_size) {
  impl_->safely([&] { impl_->warm_up(kernel, group_size); });
}

void Scheduler::write(const Buffer& to, std::size_t offset, const void* from, std::size_t bytes,
                      std::string_view name) {
  const auto copy = [&](cl_command_queue queue, std::size_t start, std::size_t count, cl_event* event) {
    return clEnqueueWriteBuffer(queue, to.handle(), CL_FALSE, offset + start, count,
                                static_cast<const char*>(from) + start, 0, nullptr, event);
  };
  impl_->safely([&] { impl_->transfer("write to the device", bytes, name, copy); });
}

void Scheduler::read(const Buffer& from, std::size_t offset, void* to, std::size_t bytes,
                     std::string_view name) {
  const auto copy = [&](cl_command_queue queue, std::size_t start, std::size_t count, cl_event* event) {
    return clEnqueueReadBuffer(queue, from.handle(), CL_FALSE, offset + start, count,
                               static_cast<char*>(to) + start, 0, nullptr, event);
  };
  impl_->safely([&] { impl_->transfer("read from the device", bytes, name, copy); });
}

void Scheduler::copy_to_image(const Buffer& from, const Buffer& image, const ImageSize& size) {
  impl_->safely([&] { impl_->copy_to_image(from, image, size); });
}

void Scheduler::gemm(const Gemm& product, std::string_view name) {
  const ProductSteps steps = steps_of(impl_->device(), product);
  write(*product.c.buffer, product.c.offset * sizeof(float), steps.zeros.data(), steps.zeros.size_bytes());
  for (const Gemm& part : steps.parts) impl_->safely([&] { impl_->gemm(part, name); });
}

void Scheduler::finish() {
  impl_->safely([&] { impl_->in_flight().wait_for_all(); });
}

std::vector<Span> Scheduler::take_spans() {
  finish();
  return impl_->in_flight().take_spans();
}

double total_ms(const std::vector<Span>& spans, Span::Kind kind) {
  double total = 0;
  for (const Span& span : spans) total += span.kind == kind ? span.duration_ms : 0;
  return total;
}

ChunkStatistics chunk_statistics(const std::vector<Span>& spans) {
  std::vector<double> times;
  for (const Span& span : spans) {
    if (span.kind != Span::Kind::host) times.push_back(span.duration_ms);
  }
  if (times.empty()) return {};
  std::ranges::sort(times);
  // The least time that 99% of the operations stay within.
  const std::size_t rank = (99 * times.size() + 99) / 100;
  return {.count = times.size(), .p99_ms = times[rank - 1], .max_ms = times.back()};
}

}  // namespace mixel::device
