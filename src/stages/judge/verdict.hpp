#pragma once

#include "stages/judge/examination.hpp"

namespace mixel::judge {

/// The examination's result must by now have its maps, its volumes and all its notices.
Quality verdict_on(const Examination& examination, std::vector<Measures> measures);

}  // namespace mixel::judge
