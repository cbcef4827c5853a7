#pragma once

#include "stages/judge/examination.hpp"

namespace mixel::judge {

/// Reads an image, as it was given, wherever the atlas expects tissue. That shows what no sample of the mask
/// can: parts beyond the view, blank parts, lost signal and damaged slices.
Measures probe_image(const Examination& examination, std::size_t channel);

}  // namespace mixel::judge
