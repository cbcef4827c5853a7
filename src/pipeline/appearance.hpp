#pragma once

#include <vector>

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "image/volume.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

// These paint the voxels of the mask, as the fit so far has them, in a volume over its box that is 0
// elsewhere.

/// A channel without its bias field, in the model's units.
void paint_corrected(engine::Run& run, int channel, const support::Workers& workers, image::Volume& painted);

/// The brain on the scale of Atlas::tissues, from whatever the channels are. It has no bias field and no
/// contrast of its own, which makes it the image to register.
void update_appearance(engine::Run& run, const std::vector<Contrast>& contrasts,
                       const support::Workers& workers, image::Volume& appearance);

/// The share of its variance that the atlas's template explains, well inside the brain.
double likeness_to_atlas(const image::Volume& appearance, const Atlas& atlas,
                         const registration::Deformation& deformation, const support::Workers& workers);

}  // namespace mixel::pipeline
