#pragma once

#include <vector>

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "image/volume.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

// These are over the mask's box, as the fit so far has them, and 0 outside the mask.

/// A channel without its bias field, in the model's units.
image::Volume corrected_in_box(engine::Run& run, int channel, const support::Workers& workers);

/// The same on the scale of Atlas::tissues, for a contrast in which GM lies between CSF and WM.
image::Volume shades_in_box(engine::Run& run, int channel, const support::Workers& workers);

/// The brain on that scale, from whatever the channels are. It has no bias field and no contrast of its own,
/// which makes it the image to register. `appearance` begins as an empty box.
void update_appearance(engine::Run& run, const std::vector<Contrast>& contrasts,
                       const support::Workers& workers, image::Volume& appearance);

/// The share of its variance that the atlas's template explains, well inside the brain.
double likeness_to_atlas(const image::Volume& appearance, const Atlas& atlas,
                         const registration::Deformation& deformation, const support::Workers& workers);

}  // namespace mixel::pipeline
