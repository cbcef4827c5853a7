#pragma once

#include <string>

#include "measure/roofline/roofs.hpp"

namespace mixel::roofline {

/// The chart, with a key to its roofs and a table of its kernels. It stands alone as a file, and as it has no
/// ids or style sheet, several may go into one HTML page.
std::string roofline_svg(const Roofline& roofline, const std::string& device_name);

/// To three digits, with no exponent.
std::string figure_text(double value);

}  // namespace mixel::roofline
