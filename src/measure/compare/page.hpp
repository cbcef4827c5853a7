#pragma once

#include <string>

#include "measure/compare/comparison.hpp"

namespace mixel::compare {

/// The content of compare.html.
std::string comparison_page(const Comparison& comparison);

}  // namespace mixel::compare
