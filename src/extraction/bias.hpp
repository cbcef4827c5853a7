#pragma once

#include "extraction/region.hpp"

namespace mixel::extraction {

/// The image divided by the smooth field that its white matter follows, which so becomes 1. `samples` are
/// mostly white matter; darker tissue among them is passed over. Away from them the field levels off.
Field without_bias(const Field& image, const Region& samples);

}  // namespace mixel::extraction
