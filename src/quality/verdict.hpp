#pragma once

#include "quality/evidence.hpp"
#include "support/workers.hpp"

namespace mixel::quality {

/// For a result that has all its notices.
Quality judge(const Evidence& evidence, const support::Workers& workers);

}  // namespace mixel::quality
