#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "device/session.hpp"
#include "mixel/devices.hpp"

namespace mixel::testing {

/// Runs `test` on a new session on each usable device, and fails if there is none.
inline void on_each_device(const std::function<void(device::Session&)>& test, EngineOptions options = {}) {
  int tested = 0;
  for (const DeviceStatus& status : list_devices().devices) {
    if (!status.usable) continue;
    SCOPED_TRACE(status.info.name);
    options.device = std::to_string(status.info.index);
    device::Session session(options);
    test(session);
    ++tested;
  }
  ASSERT_GT(tested, 0) << "no usable OpenCL device";
}

}  // namespace mixel::testing
