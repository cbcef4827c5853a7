// Runs an operation on the reference and on each device, whole and streamed, and compares the results.

#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>

#include "compute/ballast.hpp"
#include "compute/queue.hpp"
#include "device/fixtures.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {

/// A queue with what it needs. Without a session, it is the reference's.
struct Bench {
  explicit Bench(device::Session* session = nullptr, std::size_t group_size = 0)
      : device(session, {.group_size = group_size}) {}

  support::ThreadPool pool{2};
  CancelToken cancel;
  compute::Device device;
  Queue queue{device, {pool, cancel}};
};

/// Seeded numbers that are the same with every standard library.
class Random {
 public:
  explicit Random(unsigned seed) : bits_(seed) {}

  std::size_t below(std::size_t end) { return bits_() % end; }
  float between(double low, double high) {
    return static_cast<float>(low + (high - low) * double(bits_()) / 0x1p32);
  }

  /// From `low` up to but not including `high`.
  template <class T>
  std::vector<T> values(std::size_t count, double low, double high) {
    std::vector<T> drawn(count);
    for (T& value : drawn) value = static_cast<T>(low + (high - low) * double(bits_()) / 0x1p32);
    return drawn;
  }

  template <class T>
  DeviceImage image(const Grid& grid, double low, double high, std::size_t channels = 1) {
    return compute::image_of(grid, values<T>(grid.voxels() * channels, low, high), scalar_type_of<T>(),
                             channels);
  }

 private:
  std::mt19937 bits_;
};

/// One result of an operation, and how far a device's may lie from the reference's.
struct Output {
  template <class T>
  Output(std::string what, const std::vector<T>& found, double within = 0)
      : name(std::move(what)), values(found.begin(), found.end()), tolerance(within) {}

  std::string name;
  std::vector<double> values;
  double tolerance;
};
using Outputs = std::vector<Output>;

/// It must make its own images, since an image serves only one device. Its last kernel is the one on trial.
using Trial = std::function<Outputs(Queue&)>;

inline void expect_alike(const Outputs& found, const Outputs& expected, bool exactly) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    const std::vector<double>& values = expected[k].values;
    const auto is_alike = [within = exactly ? 0 : expected[k].tolerance](double a, double b) {
      return a == b || std::abs(a - b) <= within || (std::isnan(a) && std::isnan(b));
    };
    ASSERT_EQ(found[k].values.size(), values.size()) << found[k].name;
    const auto [got, wanted] = std::ranges::mismatch(found[k].values, values, is_alike);
    EXPECT_TRUE(wanted == values.end())
        << found[k].name << " number " << wanted - values.begin() << " is " << *got << ", not " << *wanted;
  }
}

/// The parameter is the size of a group: a CPU's or a GPU's, on any device.
class Kernels : public ::testing::TestWithParam<std::size_t> {
 protected:
  /// The streamed run has `share` of the memory that the whole one took, and must give the very same numbers.
  /// With 0, the kernel is one that does not stream. Returns the reference's results.
  static Outputs expect_as_reference(const Trial& trial, double share = 0.5) {
    Bench reference;
    Outputs expected = trial(reference.queue);
    // Such a GPU's new buffers hold rubbish, which shows a kernel that leaves something unwritten.
    const device::ScopedVariable faults("MIXEL_FAULTS", GetParam() > 1 ? "dedicated_gpu" : "");
    on_each_device(
        [&](device::Session& session) {
          compute::Device device(&session, {.group_size = GetParam()});
          const Tried whole = run(device, trial);
          expect_alike(whole.outputs, expected, false);
          if (share == 0) {
            std::cout << session.info().name << ", " << whole.kernel << ": whole\n";
            return;
          }

          SCOPED_TRACE("streamed");
          const device::Buffer held = ballast(device, static_cast<std::size_t>(share * whole.bytes));
          const Tried streamed = run(device, trial);
          expect_alike(streamed.outputs, whole.outputs, true);
          EXPECT_GT(streamed.launches, whole.launches) << whole.kernel << " did not stream";
          std::cout << session.info().name << ", " << whole.kernel << ": whole and in " << streamed.launches
                    << " launches\n";
        },
        {.chunk_ms = 0, .memory_mb = 2});
    return expected;
  }

 private:
  struct Tried {
    Outputs outputs;
    double bytes = 0;
    std::string kernel = {};
    std::ptrdiff_t launches = 0;
  };

  static Tried run(compute::Device& device, const Trial& trial) {
    support::ThreadPool pool(1);
    Queue queue(device, {pool});
    Tried tried{trial(queue)};
    Profile profile;
    queue.describe(profile);
    tried.bytes = profile.device_memory_mb * (1 << 20);
    for (const Span& span : profile.spans) {
      if (span.kind == Span::Kind::kernel) tried.kernel = span.name;
    }
    tried.launches = std::ranges::count(profile.spans, tried.kernel, &Span::name);
    return tried;
  }
};

}  // namespace mixel::testing
