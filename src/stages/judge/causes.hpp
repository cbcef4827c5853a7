#pragma once

#include <vector>

#include "mixel/options.hpp"
#include "stages/judge/limits.hpp"

namespace mixel::judge {

/// Puts the likeliest cause first, and drops the findings that merely follow from another.
/// `measures` has those of each image, and `contrast` is that of the leading one.
std::vector<Finding> by_cause(std::vector<Finding> findings, const std::vector<Measures>& measures,
                              Contrast contrast, std::size_t leading_image);

}  // namespace mixel::judge
