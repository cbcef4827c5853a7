#pragma once

#include "image/volume.hpp"

namespace mixel::stages {

/// Makes NaN of each run of zeros that reaches a face of the grid along an axis, which is what padding and
/// masking leave. Zeros with values all around them stay, since a map may well be 0 in a whole ventricle.
void blank_outer_zeros(image::Volume& map);

}  // namespace mixel::stages
