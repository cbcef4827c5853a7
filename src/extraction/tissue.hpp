#pragma once

#include "extraction/flat_head.hpp"

namespace mixel::extraction {

/// Grey and white matter, parted from the rest of the head where that is cheapest: along the dark layer.
Region cut_out_tissue(const FlatHead& head);

}  // namespace mixel::extraction
