#pragma once

#include <optional>

#include "stages/find/sighting.hpp"
#include "stages/register/atlas_views.hpp"

// Registers the atlas's template to one subject, from coarse to fine. Nothing is known beyond the subject's
// `view`.
namespace mixel::stages {

/// Fits an affine and then displacements at 6 mm, to the tissues as the network sees them. Those have no
/// contrast, no bias field and no lesions.
registration::Deformation register_coarsely(Queue& queue, const AtlasViews& views, const Sighting& sighting,
                                            const Grid& view);

/// Goes on at 3 mm, and at 1.5 mm around the deep structures, with an image on the scale of Atlas::tissues.
/// Gives nothing if the brain proves unlike the atlas's.
std::optional<registration::Deformation> register_finely(Queue& queue, const AtlasViews& views,
                                                         const DeviceImage& appearance, const Grid& view,
                                                         registration::Deformation deformation);

/// The part of the skull's cavity that lies beyond the view, as the registered atlas has it.
double cavity_beyond_view_ml(const AtlasViews& views, const image::Affine& to_subject, const Grid& view);

}  // namespace mixel::stages
