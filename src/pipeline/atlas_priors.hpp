#pragma once

#include <cstdint>

#include "atlas/atlas.hpp"
#include "model/packed.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// Fills `priors`, which has Atlas::prior_count maps, with the atlas's at each voxel of the mask. `guidance`,
/// from 0 to 1, is how far the template's own tissues count beside them.
void sample_priors(const Atlas& atlas, const registration::Deformation& deformation,
                   const model::Layout& layout, double guidance, const support::Workers& workers,
                   const model::Packed<std::uint8_t>& priors);

/// Rules out grey matter and lesions wherever the atlas doubts them. White matter that shading has left as
/// dark as cortex then pulls on the bias field, and on the brain stem's Gaussian.
void anchor_white_matter(const model::Packed<std::uint8_t>& priors, const support::Workers& workers);

}  // namespace mixel::pipeline
