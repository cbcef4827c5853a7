#pragma once

#include <cstdint>
#include <vector>

#include "extraction/survey.hpp"
#include "extraction/volume.hpp"
#include "mixel/image.hpp"

namespace mixel::extraction {

/// The cells that cover a grid. They share its centre, so flipping an axis of the image only flips them.
Box field_of_view(const Grid& grid);

/// The mean of the image in each cell, with air 0 and bright tissue 1. Background and voxels that are not
/// finite count as air.
Field to_cells(const ImageView& image, const Survey& surveyed);

/// 1 for the voxels at which the interpolated field is above one half. Beyond its block it is 0. A caller
/// that has a map of `zeros` ready saves time.
std::vector<std::uint8_t> to_voxels(const Field& field, const Grid& grid,
                                    std::vector<std::uint8_t> zeros = {});

}  // namespace mixel::extraction
