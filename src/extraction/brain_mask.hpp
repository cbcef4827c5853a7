#pragma once

#include "mixel/brain_mask.hpp"
#include "support/workers.hpp"

namespace mixel::extraction {

/// choose_mask(), on the caller's threads.
BrainMask mask_for(const ImageView& image, MaskMode mode, Contrast contrast, const support::Workers& workers);

}  // namespace mixel::extraction
