#include "measure/roofline/benchmarks.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <limits>

#include "device/scheduler.hpp"

namespace mixel::roofline {
namespace {

constexpr std::size_t smallest_working_set = std::size_t{16} << 10;
constexpr std::size_t largest_working_set = std::size_t{512} << 20;

template <class Work>
double host_ms(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The best rate, in 10^9 a second, among the larger chunks: a short one may be below the timer's resolution.
double best_rate(const std::vector<Span>& spans, double Span::*amount) {
  const double largest = std::ranges::max(spans, {}, amount).*amount;
  double best = 0;
  for (const Span& span : spans) {
    if (span.*amount >= largest / 4 && span.duration_ms > 0)
      best = std::max(best, span.*amount / span.duration_ms / 1e6);
  }
  if (best == 0) throw DeviceError("device_unfit", "The driver does not time its kernels.");
  return best;
}

class Benchmarks {
 public:
  Benchmarks(device::Session& session, const CancelToken& cancel, double effort_ms, std::size_t group_size)
      : session_(session),
        effort_ms_(effort_ms),
        on_cpu_(session.info().type == DeviceInfo::Type::cpu),
        group_size_(group_size),
        width_(on_cpu_ ? std::bit_floor(std::clamp<std::size_t>(session.vector_width(), 4, 16)) : 4),
        step_bytes_(8 * group_size_ * width_ * sizeof(float)),
        program_(session.build(
            {{"roofline/bandwidth.cl"},
             {{"GROUP_SIZE", std::to_string(group_size_)}, {"VECTOR", "float" + std::to_string(width_)}}})),
        data_(session.allocate(room_for_data(session.memory()))),
        scheduler_(session, cancel) {
    device::Kernel fill = program_.kernel("fill_memory");
    scheduler_.run(fill.bind(data_, streaming_steps()), whole_buffer(1));
    take_spans();
  }

  std::size_t data_bytes() const { return data_.bytes(); }
  ChunkStatistics chunks() const { return device::chunk_statistics(spans_); }

  double read_gb_per_s(std::size_t working_set) {
    // Long blocks hide the cost of starting a group, but in a large set they would read what others just did.
    const std::uint32_t steps = working_set <= (512 << 10) ? (256 << 10) / step_bytes_ : streaming_steps();
    const auto mask = static_cast<std::uint32_t>(working_set / (width_ * sizeof(float)) - 1);
    device::Kernel kernel = program_.kernel("read_memory");
    const std::string name = "read " + std::to_string(working_set);
    return best_rate(endless(kernel.bind(data_, steps, mask), name, steps * step_bytes_, 0), &Span::bytes);
  }

  double update_gb_per_s() {
    device::Kernel kernel = program_.kernel("update_memory");
    kernel.bind(data_, streaming_steps());
    // One chunk's writes may still sit in the cache when it ends, so only a whole pass counts.
    scheduler_.run(kernel, whole_buffer(2));
    return 2 * static_cast<double>(data_.bytes()) / device_ms(take_spans()) / 1e6;
  }

  double local_gb_per_s() {
    const std::uint32_t steps = on_cpu_ ? 1024 : 256;
    device::Kernel kernel = program_.kernel("read_local");
    return best_rate(endless(kernel.bind(data_, steps, std::uint32_t{1}), "", steps * step_bytes_, 0),
                     &Span::bytes);
  }

  double peak_gflops(bool doubles) {
    const std::string real = doubles ? "double" : "float";
    const std::size_t width = on_cpu_ ? width_ / (doubles ? 2 : 1) : 2;
    device::ProgramSource source{{"roofline/arithmetic.cl"},
                                 {{"REAL", real}, {"VECTOR", real + std::to_string(width)}}};
    if (doubles) source.defines["DOUBLES"] = "1";
    device::Kernel kernel = session_.build(source).kernel("multiply_add");
    const std::uint32_t steps = on_cpu_ ? 1024 : 64;
    const std::size_t flops = std::size_t{80} * steps * width * group_size_;
    return best_rate(endless(kernel.bind(data_, steps, 0.5F), "", 0, flops), &Span::flops);
  }

  /// A product cannot be cut, so the matrices grow only while the next should fit the budget. The host times
  /// it, because CLBlast's event covers only the last of its kernels.
  void measure_sgemm(Roofs& roofs) {
    const double budget_ms = session_.chunk_ms() > 0 ? session_.chunk_ms() : effort_ms_;
    double ms_per_flop = 0;
    for (const std::size_t side : {32, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096}) {
      const double flops = 2 * std::pow(static_cast<double>(side), 3);
      if (flops * ms_per_flop > budget_ms || 3 * side * side * sizeof(float) > data_.bytes()) return;
      const device::Gemm product{.m = side,
                                 .n = side,
                                 .k = side,
                                 .a = {&data_},
                                 .b = {&data_, side * side},
                                 .c = {&data_, 2 * side * side}};
      double best_ms = std::numeric_limits<double>::infinity();
      for (int attempt = 0; attempt < 6; ++attempt) {
        best_ms = std::min(best_ms, host_ms([&] {
                             scheduler_.gemm(product);
                             scheduler_.finish();
                           }));
      }
      take_spans();
      ms_per_flop = best_ms / flops;
      if (flops / best_ms / 1e6 < roofs.sgemm_gflops) continue;
      roofs.sgemm_gflops = flops / best_ms / 1e6;
      roofs.sgemm_size = side;
    }
  }

  double launch_latency_us() {
    device::Kernel kernel = program_.kernel("fill_memory");
    kernel.bind(data_, std::uint32_t{0});
    std::vector<double> times(101);
    for (double& ms : times) {
      ms = host_ms([&] {
        scheduler_.warm_up(kernel, group_size_);
        scheduler_.finish();
      });
    }
    // These would outnumber the chunks of real work in the statistics.
    scheduler_.take_spans();
    std::ranges::sort(times);
    return 1000 * times[times.size() / 2];
  }

 private:
  /// Leaves as much again for the copies that CLBlast makes.
  static std::size_t room_for_data(const device::MemoryUse& memory) {
    const std::size_t room =
        std::min({largest_working_set, memory.buffer_limit, (memory.limit - memory.current) / 2});
    return std::bit_floor(std::max(room, 4 * smallest_working_set));
  }

  static double device_ms(const std::vector<Span>& spans) {
    double ms = 0;
    for (const Span& span : spans) ms += span.duration_ms;
    return ms;
  }

  /// The steps in a block of a pass through memory.
  std::uint32_t streaming_steps() const { return (on_cpu_ ? 64 << 10 : 16 << 10) / step_bytes_; }

  device::Launch whole_buffer(double accesses) const {
    const std::size_t block_bytes = streaming_steps() * step_bytes_;
    return {.end_block = static_cast<std::uint32_t>(data_.bytes() / block_bytes),
            .group_size = group_size_,
            .bytes_per_block = accesses * static_cast<double>(block_bytes)};
  }

  /// Runs ever longer ranges of a kernel that has no last block, until the effort is spent.
  std::vector<Span> endless(device::Kernel& kernel, std::string_view name, std::size_t bytes,
                            std::size_t flops) {
    constexpr std::uint32_t most_blocks = 1U << 30;
    device::Launch launch{.group_size = group_size_,
                          .name = name,
                          .bytes_per_block = static_cast<double>(bytes),
                          .flops_per_block = static_cast<double>(flops)};
    std::vector<Span> spans;
    auto count = static_cast<std::uint32_t>(session_.info().compute_units);
    while (device_ms(spans) < effort_ms_ && launch.end_block < most_blocks) {
      launch.first_block = launch.end_block;
      launch.end_block += count;
      scheduler_.run(kernel, launch);
      const std::vector<Span> latest = take_spans();
      spans.insert(spans.end(), latest.begin(), latest.end());
      if (device_ms(latest) < effort_ms_ / 4) count *= 2;
    }
    return spans;
  }

  std::vector<Span> take_spans() {
    std::vector<Span> latest = scheduler_.take_spans();
    spans_.insert(spans_.end(), latest.begin(), latest.end());
    return latest;
  }

  device::Session& session_;
  double effort_ms_;
  bool on_cpu_;
  std::size_t group_size_;
  std::size_t width_;
  std::size_t step_bytes_;
  device::Program program_;
  device::Buffer data_;
  device::Scheduler scheduler_;
  std::vector<Span> spans_;
};

Roofs measure_in_groups(device::Session& session, const Control& control, double effort_ms,
                        std::size_t group_size) {
  // Every roof is tried in each round, so that a spell of other work on the machine spoils none.
  constexpr int rounds = 4;
  const auto begin = [&](const char* stage, int round) {
    if (control.on_progress) control.on_progress({.stage = stage, .done = round / (rounds + 1.0)});
  };
  const auto improve = [](double& best, double measured) { best = std::max(best, measured); };

  begin("measuring the roofs", 0);
  Benchmarks benchmarks(session, control.cancel, effort_ms / rounds, group_size);
  Roofs roofs;
  for (std::size_t bytes = smallest_working_set; bytes <= benchmarks.data_bytes(); bytes *= 2) {
    roofs.bandwidths.push_back({.working_set_bytes = bytes});
  }
  for (int round = 0; round < rounds; ++round) {
    begin("measuring the roofs", round);
    for (auto& [bytes, gb_per_s] : roofs.bandwidths) improve(gb_per_s, benchmarks.read_gb_per_s(bytes));
    // Some memories move more when they read and write at once.
    improve(roofs.bandwidths.back().gb_per_s, benchmarks.update_gb_per_s());
    improve(roofs.local_gb_per_s, benchmarks.local_gb_per_s());
    improve(roofs.single_gflops, benchmarks.peak_gflops(false));
    if (session.info().has_doubles) improve(roofs.double_gflops, benchmarks.peak_gflops(true));
  }
  roofs.memory = memory_roofs(roofs.bandwidths);
  roofs.launch_latency_us = benchmarks.launch_latency_us();
  begin("measuring SGEMM", rounds);
  if (device::has_clblast) benchmarks.measure_sgemm(roofs);
  roofs.chunks = benchmarks.chunks();
  return roofs;
}

}  // namespace

Roofs measure_roofs(device::Session& session, const Control& control, double effort_ms) {
  const DeviceInfo& info = session.info();
  const std::size_t most =
      info.type == DeviceInfo::Type::cpu ? 1 : std::min<std::size_t>(128, info.max_group_size);
  return device::in_fitting_groups(std::bit_floor(most), [&](std::size_t group_size) {
    return measure_in_groups(session, control, effort_ms, group_size);
  });
}

}  // namespace mixel::roofline
