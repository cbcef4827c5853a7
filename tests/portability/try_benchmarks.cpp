// Runs each of the roofline's kernels once, in a buffer with no byte to spare, for check-oclgrind.

#include <algorithm>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "device/scheduler.hpp"

namespace {

using namespace mixel;

constexpr std::uint32_t group_size = 64;
constexpr std::uint32_t blocks = 2;
constexpr std::uint32_t steps = 2;
constexpr std::uint32_t vectors = blocks * steps * 8 * group_size;

void try_benchmarks() {
  device::Session session({.chunk_ms = 0});
  const device::Program bandwidth =
      session.build({.files = {"roofline/bandwidth.cl"},
                     .defines = {{"GROUP_SIZE", std::to_string(group_size)}, {"VECTOR", "float4"}}});
  const device::Program arithmetic = session.build(
      {.files = {"roofline/arithmetic.cl"}, .defines = {{"REAL", "float"}, {"VECTOR", "float2"}}});
  std::vector<float> values(std::size_t{4} * vectors);
  const device::Buffer data = session.allocate(values.size() * sizeof(float));
  device::Scheduler scheduler(session);
  const auto run = [&](device::Kernel kernel, const auto&... more) {
    scheduler.run(kernel.bind(data, steps, more...), {.end_block = blocks, .group_size = group_size});
    scheduler.finish();
  };
  const auto expect_from = [&](float least) {
    scheduler.read(data, 0, values.data(), data.bytes());
    scheduler.finish();
    if (!std::ranges::all_of(values, [=](float value) { return value >= least && value <= least + 1; }))
      throw std::runtime_error("The memory holds other values than were stored.");
  };
  run(bandwidth.kernel("fill_memory"));
  expect_from(1);
  // Oclgrind would report these values as uninitialised, unless the host has written them.
  scheduler.write(data, 0, values.data(), data.bytes());
  run(bandwidth.kernel("read_memory"), vectors - 1);
  run(bandwidth.kernel("read_local"), std::uint32_t{1});
  run(arithmetic.kernel("multiply_add"), 0.5F);
  run(bandwidth.kernel("update_memory"));
  expect_from(2);
  std::cout << session.info().name << ", benchmarks: as expected\n";
}

}  // namespace

int main() {
  try {
    try_benchmarks();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
