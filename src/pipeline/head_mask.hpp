#pragma once

#include <cstdint>
#include <vector>

#include "atlas/atlas.hpp"
#include "mixel/options.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// The brain with the CSF around it, from a head of any contrast: 1 inside, on the image's grid. The atlas
/// says where its edge can be, and the image where it is. Throws InputError if there is none.
std::vector<std::uint8_t> extract_by_atlas(const ImageView& image, Contrast contrast, const Atlas& atlas,
                                           const registration::Deformation& deformation,
                                           const support::Workers& workers);

}  // namespace mixel::pipeline
