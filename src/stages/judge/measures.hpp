#pragma once

#include <map>
#include <string>

#include "stages/judge/samples.hpp"

namespace mixel::judge {

using Measures = std::map<std::string, double>;

/// The measures of docs/quality.md that follow from the samples. One that cannot be told is NaN.
Measures measure(const Samples& samples, const support::Workers& workers);

}  // namespace mixel::judge
