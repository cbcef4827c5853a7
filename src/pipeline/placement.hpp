#pragma once

#include <optional>
#include <string>

#include "atlas/atlas.hpp"
#include "pipeline/context.hpp"
#include "registration/affine_fit.hpp"
#include "registration/deformation.hpp"

// Finding a head or a brain of any contrast, before anything is known of its tissues.
namespace mixel::pipeline {

/// The darkest intensity, and one above all but the brightest voxels.
image::Limits limits_of(const ImageView& image);

/// An image in cells of about that size, from 0 to 1 between its limits.
image::Volume overview(const ImageView& image, const image::Limits& limits, double cell_mm,
                       const support::Workers& workers);

/// The centre of the upper part of what stands out from the background, which a neck and shoulders do not
/// move.
image::Vector crown_centre(const image::Volume& cells);

struct Placement {
  /// The overview, at 3 mm.
  image::Volume cells;
  /// From the atlas to the subject. Its weights are those of Atlas::head.
  registration::AffineFit fit;
};

/// From the overview of an image with an orientation.
Placement place_head(image::Volume cells, bool whole_head, const Context& context);

/// Why no human brain lies where the atlas was put; nothing if one may.
std::optional<std::string> objection_to(const Placement& placement);

/// Lets the atlas follow the skull and the ventricles, by painting it in the image's own contrast.
registration::Deformation follow_head(const Placement& placement, const Atlas& atlas, const Context& context);

}  // namespace mixel::pipeline
