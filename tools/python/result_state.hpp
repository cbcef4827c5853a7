#pragma once

#include <nanobind/nanobind.h>

#include "mixel/result.hpp"

// A Result as lists, numbers and bytes, which Python can pickle. Only the same version of mixel can read
// them.
namespace mixel::python {

/// Leaves out Result::fit, since Python offers no warm start.
nanobind::object state_of(const Result& result);
Result result_from(nanobind::handle state);

}  // namespace mixel::python
