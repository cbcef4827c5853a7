#pragma once

#include <map>
#include <string>

#include "quality/samples.hpp"

namespace mixel::quality {

using Measures = std::map<std::string, double>;

/// Those of docs/quality.md that the evidence allows.
Measures measure(const Evidence& evidence, const Samples& samples, const support::Workers& workers);

}  // namespace mixel::quality
