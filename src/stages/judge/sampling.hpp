#pragma once

#include <vector>

#include "stages/judge/samples.hpp"

namespace mixel::judge {

/// One for each of the rule's cells.
std::vector<Sample> take_samples(Queue& queue, const Evidence& evidence, const shared::SampleRule& rule);

}  // namespace mixel::judge
