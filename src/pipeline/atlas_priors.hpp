#pragma once

#include <cstdint>

#include "model/packed.hpp"
#include "pipeline/context.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// Fills `priors`, which has Atlas::prior_count maps, with the atlas's at each voxel of the mask. `guidance`,
/// from 0 to 1, is how far the template's own tissues count beside them. Unless it is empty, `places` gets
/// Warp::nearest, in Atlas::region_grid.
void sample_priors(const registration::Deformation& deformation, const model::Layout& layout, double guidance,
                   const Context& context, const model::Packed<std::uint8_t>& priors,
                   const model::Packed<std::int32_t>& places = {});

/// Rules out grey matter and lesions wherever the atlas doubts them. White matter that shading has left as
/// dark as cortex then pulls on the bias field, and on the brain stem's Gaussian.
void anchor_white_matter(const model::Packed<std::uint8_t>& priors, const support::Workers& workers);

}  // namespace mixel::pipeline
