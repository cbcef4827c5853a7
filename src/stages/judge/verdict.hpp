#pragma once

#include "stages/judge/measures.hpp"

namespace mixel::judge {

/// The result must have its maps, its volumes and all its notices.
Quality verdict_on(const Result& result, const std::shared_ptr<const Samples>& samples, Measures measures);

}  // namespace mixel::judge
