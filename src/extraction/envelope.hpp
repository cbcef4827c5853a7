#pragma once

#include "extraction/flat_head.hpp"

namespace mixel::extraction {

/// The tissue with the CSF in and around it, without the spinal cord: a smooth field, above one half inside.
Field envelope(const FlatHead& head, const Region& tissue);

}  // namespace mixel::extraction
