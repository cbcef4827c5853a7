#pragma once

#include <string>
#include <vector>

#include "measure/compare/comparison.hpp"

namespace mixel::compare {

struct Plan {
  /// As EngineOptions::device; none stands for every device.
  std::vector<std::string> devices;
  /// For every device; its own `device` is ignored.
  EngineOptions engine;
  PipelineOptions options;
  /// Timed runs on each device, after one that is not timed.
  int repeats = 5;
};

/// Runs the job on the reference and on each device. A device that fails is recorded as such; if all do, it
/// throws DeviceError. Of `control` it uses the progress and the cancellation.
Run measure_run(const Input& input, const Plan& plan, const Control& control = {});

}  // namespace mixel::compare
