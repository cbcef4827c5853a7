#pragma once

#include "mixel/brain_mask.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

/// After gadolinium, vessels and dura bridge the dark gap around the brain. If the mask of a T1 head holds
/// enough such thin, bright things, this extracts the brain again without them, and returns true.
bool extract_past_enhancement(const ImageView& head, BrainMask& mask, const support::Workers& workers);

}  // namespace mixel::pipeline
