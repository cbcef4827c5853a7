#pragma once

#include "mixel/result.hpp"

namespace mixel::stages {

/// The first channel, with the result's lesions painted as its white matter under its bias field.
VoxelMap with_lesions_filled(const ImageView& first, const Result& result);

}  // namespace mixel::stages
