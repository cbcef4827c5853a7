#pragma once

#include "stages/judge/samples.hpp"

namespace mixel::judge {

/// Quality::misfit.
VoxelMap misfit_map(const std::shared_ptr<const Samples>& samples, const std::vector<VoxelMap>& fractions);

}  // namespace mixel::judge
