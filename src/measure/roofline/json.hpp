#pragma once

#include "measure/roofline/roofs.hpp"
#include "report/json.hpp"

namespace mixel::roofline {

/// An object with the members `roofs` and `kernels`.
report::Json roofline_json(const Roofline& roofline);

/// Reads those members back. Throws InputError if one is missing or of the wrong type.
Roofline roofline_from_json(const report::Json& json);

}  // namespace mixel::roofline
