#pragma once

#include <array>
#include <optional>
#include <vector>

#include "stages/find/sighting.hpp"
#include "stages/register/atlas_views.hpp"

// Registers the atlas's template to one subject, from coarse to fine. With several visits, it is registered
// to their mean.
namespace mixel::stages {

/// What one visit shows of the subject. Nothing is known beyond its `view`.
struct VisitMap {
  DeviceImage map;
  Grid view;
  /// From the subject's world to the visit's.
  image::Affine to_visit = image::Affine::Identity();
};

/// Each class on the scale of Atlas::tissues, about as the template shows it.
Weighing template_shades();

/// Fits an affine and then displacements at 6 mm, to the tissues as the network sees them. Those have no
/// contrast, no bias field and no lesions. `posed` takes MNI coordinates roughly to the subject's world.
registration::Deformation register_coarsely(Queue& queue, const AtlasViews& views,
                                            std::vector<VisitMap> labellings, const image::Affine& posed);

/// Goes on at 3 mm, and at 1.5 mm around the deep structures, with images on the scale of Atlas::tissues.
/// Gives nothing if the brain proves unlike the atlas's.
std::optional<registration::Deformation> register_finely(Queue& queue, const AtlasViews& views,
                                                         const std::vector<VisitMap>& appearances,
                                                         registration::Deformation deformation);

/// A displacement for the left hemisphere, and one for the right.
using Folds = std::array<registration::Displacement, 2>;

/// Goes on at 2 mm over the cerebrum, to lay the atlas's gyri on the subject's. Only the parcels use this, so
/// asking for them changes no other result.
Folds register_folds(Queue& queue, const AtlasViews& views, const std::vector<VisitMap>& appearances,
                     const registration::Deformation& fine);

/// The part of the skull's cavity that lies beyond the view, as the registered atlas has it.
double cavity_beyond_view_ml(const AtlasViews& views, const image::Affine& to_subject, const Grid& view);

}  // namespace mixel::stages
