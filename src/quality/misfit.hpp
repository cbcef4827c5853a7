#pragma once

#include "quality/samples.hpp"

namespace mixel::quality {

/// Quality::misfit.
VoxelMap misfit_map(const Evidence& evidence, const Samples& samples);

}  // namespace mixel::quality
