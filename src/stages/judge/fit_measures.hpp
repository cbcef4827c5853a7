#pragma once

#include "stages/judge/examination.hpp"

// The measures of a fit of three classes, from the samples of the leading image.
namespace mixel::judge {

/// Whether the mask suits the image, and how well that parts GM from WM.
Measures measure_mask(const Examination& examination, std::size_t channel);

/// Where the fit and the labeller disagree, and how sure that is.
Measures compare_with_network(const Examination& examination, std::size_t channel);

/// The same for the atlas, and for the brain's two sides.
Measures compare_with_atlas(const Examination& examination, std::size_t channel);

}  // namespace mixel::judge
