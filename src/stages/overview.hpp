#pragma once

#include "image/volume.hpp"

namespace mixel::stages {

/// The darkest intensity, and one above all but the brightest voxels.
image::Limits limits_of(const ImageView& image);

/// An image in cells of about that size, from 0 to 1 between its limits. The cells are larger if there would
/// be more than `most_cells`.
image::Volume overview(const ImageView& image, const image::Limits& limits, double cell_mm,
                       std::size_t most_cells, const support::Workers& workers);

/// In an overview, what differs from the background by this much is part of the subject.
inline constexpr float least_signal = 0.12F;

/// The median of an overview's corners.
float background_of(const image::Volume& cells);

}  // namespace mixel::stages
