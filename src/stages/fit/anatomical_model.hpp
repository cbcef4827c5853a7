#pragma once

#include <vector>

#include "mixel/options.hpp"
#include "model/description.hpp"

namespace mixel::stages {

/// The model that an atlas's priors go with. The channels' contrasts say what a lesion looks like; the
/// kernels do not depend on them.
model::Description anatomical_model(const std::vector<Contrast>& contrasts);

}  // namespace mixel::stages
