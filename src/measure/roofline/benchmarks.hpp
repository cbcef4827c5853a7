#pragma once

#include "device/session.hpp"
#include "measure/roofline/roofs.hpp"
#include "mixel/engine.hpp"

namespace mixel::roofline {

/// Measures a device's roofs, within the session's chunk budget and memory limit; it takes a few seconds.
/// Of `control` it uses the progress and the cancellation. Each roof is the best of several tries, and
/// `effort_ms` is the device time spent on one.
Roofs measure_roofs(device::Session& session, const Control& control = {}, double effort_ms = 80);

}  // namespace mixel::roofline
