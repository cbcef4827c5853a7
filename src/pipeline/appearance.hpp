#pragma once

#include <vector>

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "image/volume.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// The brain as the fit so far sees it, on the scale of Atlas::tissues and over the mask's box. It has no
/// bias field and no contrast of its own, which makes it the image to register.
image::Volume appearance_of(engine::Run& run, const std::vector<Contrast>& contrasts,
                            const support::Workers& workers);

/// Sets the voxels at which `marks`, on the image's grid, is `mark`.
void paint_over(image::Volume& appearance, const model::Layout& layout,
                const std::vector<std::uint8_t>& marks, std::uint8_t mark, float value,
                const support::Workers& workers);

/// The share of its variance that the atlas's template explains, well inside the brain.
double likeness_to_atlas(const image::Volume& appearance, const Atlas& atlas,
                         const registration::Deformation& deformation, const support::Workers& workers);

}  // namespace mixel::pipeline
