#pragma once

#include <optional>

#include "mixel/brain_mask.hpp"
#include "stages/find.hpp"

namespace mixel::stages {

/// Whether mask_for() has any use for a sighting, where no atlas is to be placed.
inline bool needs_sighting(MaskMode mode, const Survey& surveyed) {
  return mode != MaskMode::nonzero && surveyed.subject != Subject::stripped;
}

/// The voxels to segment. `sighting` is unset if no brain was found or none was looked for. Throws InputError
/// for a head without a brain, and for an empty image.
BrainMask mask_for(const ImageView& image, MaskMode mode, const Survey& surveyed,
                   const std::optional<Sighting>& sighting, const support::Workers& workers);

}  // namespace mixel::stages
