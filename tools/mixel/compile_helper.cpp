#include "compile_helper.hpp"

#include <cstdlib>
#include <iostream>
#include <system_error>
#include <thread>

#include "common/process.hpp"
#include "compute/device.hpp"
#include "device/discovery.hpp"
#include "engine/kernels.hpp"
#include "ops/kernels.hpp"
#include "stages/fit/anatomical_model.hpp"

namespace mixel::cli {

std::unique_ptr<support::ChildProcess> start_compile_helper(const io::Settings& settings) {
  if (!settings.wants_atlas() || settings.engine.threads == 1 || support::usable_cores() == 1) return nullptr;
  const std::string request =
      std::to_string(settings.counts().channels) + ' ' + settings.engine.device + '\n';
  try {
    auto helper = std::make_unique<support::ChildProcess>(support::this_binary(), compile_helper_argument);
    return helper->write(request.data(), request.size()) ? std::move(helper) : nullptr;
  } catch (const std::system_error&) {
    return nullptr;
  }
}

int run_compile_helper() {
  std::size_t channels = 0;
  EngineOptions options;
  if (!std::getline((std::cin >> channels).ignore(), options.device)) return exit_bad_input;
  // The input ends when the parent has its kernels, or has gone.
  std::thread([] {
    std::cin.get();
    std::_Exit(exit_done);
  }).detach();

  // A GPU may be slow to open though nothing is compiled, and a second context would take its memory.
  const std::vector<device::DeviceFacts> devices = device::discover().devices;
  if (!devices.at(device::matching_devices(devices, options.device).at(0)).is_pocl) return exit_done;
  device::Session session(options);
  compute::Device device(&session);
  engine::ModelShape shape = engine::plain_shape({}, channels, false);
  shape.model = stages::anatomical_model({});
  engine::kernels_for(device, shape);
  device.prepare(ops::program());
  return exit_done;
}

}  // namespace mixel::cli
