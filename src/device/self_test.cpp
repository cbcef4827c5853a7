#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "device/discovery.hpp"
#include "device/scheduler.hpp"
#include "device/session.hpp"
#include "mixel/devices.hpp"
#include "mixel/error.hpp"

namespace mixel {
namespace {

/// Throws DeviceError unless the device builds and runs self_test.cl to the right sums.
void run_self_test(device::Session& session, std::size_t group_size) {
  constexpr std::uint32_t blocks = 64;
  std::vector<float> values(blocks * group_size);
  std::vector<double> expected(blocks);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(i % 101) / 25 - 2;
    expected[i / group_size] += std::log1p(std::exp(static_cast<double>(values[i])));
  }

  const device::Program program =
      session.build({{"self_test.cl"}, {{"GROUP_SIZE", std::to_string(group_size)}}});
  device::Kernel kernel = program.kernel("self_test");
  const device::Buffer input = session.allocate(values.size() * sizeof(float));
  const device::Buffer output = session.allocate(blocks * sizeof(float));
  std::vector<float> sums(blocks);
  device::Scheduler scheduler(session);
  scheduler.write(input, 0, values.data(), input.bytes());
  scheduler.run(kernel.bind(input, output), {.end_block = blocks, .group_size = group_size});
  scheduler.read(output, 0, sums.data(), output.bytes());
  scheduler.finish();

  const auto agrees = [](float sum, double truth) { return std::abs(sum - truth) <= 1e-4 * truth; };
  if (!std::ranges::equal(sums, expected, agrees)) {
    throw DeviceError("device_unfit", "It computes wrong results. Update its driver.");
  }
}

DeviceStatus verdict_on(const device::DeviceFacts& facts) {
  if (!facts.defect.empty()) return {facts.info, false, facts.defect};
  try {
    EngineOptions options;
    options.device = std::to_string(facts.info.index);
    device::Session session(options);
    device::in_fitting_groups(std::bit_floor(std::clamp<std::size_t>(facts.info.max_group_size, 1, 64)),
                              [&](std::size_t group_size) { run_self_test(session, group_size); });
  } catch (const Error& error) {
    return {facts.info, false, error.what()};
  }
  return {facts.info, true, "passed the self-test"};
}

}  // namespace

DeviceList list_devices() {
  const device::Discovery found = device::discover();
  DeviceList list{.devices = {}, .warnings = found.warnings};
  for (const device::DeviceFacts& facts : found.devices) list.devices.push_back(verdict_on(facts));
  if (list.devices.empty()) list.warnings.emplace_back(device::no_device_message);
  return list;
}

}  // namespace mixel
