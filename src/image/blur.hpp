#pragma once

#include "image/volume.hpp"

namespace mixel::image {

/// Each pass is a Gaussian that is cut off beyond the next voxel, so that thick slices stay apart. Beyond the
/// grid, its faces go on.
Volume blurred(const Volume& volume, double sigma_mm, int passes, const support::Workers& workers);

}  // namespace mixel::image
