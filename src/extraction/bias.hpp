#pragma once

#include "extraction/volume.hpp"

namespace mixel::extraction {

/// The smooth field that the intensity of white matter follows, on the image's block. `samples` are mostly
/// white matter; darker tissue among them is passed over. Away from them the field levels off.
Field white_level(const Field& image, const Region& samples);

}  // namespace mixel::extraction
