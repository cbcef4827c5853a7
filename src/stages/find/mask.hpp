#pragma once

#include <optional>

#include "engine/brain.hpp"
#include "mixel/brain_mask.hpp"
#include "stages/find/sighting.hpp"

namespace mixel::stages {

/// How the voxels to segment are chosen.
enum class MaskMethod {
  nonzero,
  /// The image was stripped, and its background is left out.
  all_but_background,
  /// A test object has no brain to find.
  all_but_air,
  /// The brain that the labeller sees.
  by_network
};

/// Whether mask_method() has any use for a sighting, where no atlas is to be placed.
inline bool needs_sighting(MaskMode mode, const Survey& surveyed) {
  return mode != MaskMode::nonzero && surveyed.subject != Shows::stripped;
}

/// `sighting` is null if no brain was found or none was looked for. Throws InputError for a head without a
/// brain.
MaskMethod mask_method(MaskMode mode, const Survey& surveyed, const Sighting* sighting);

struct FoundMask {
  engine::Selection selection;
  /// All but its voxels.
  BrainMask about;
};

/// Throws InputError for an image that holds nothing but background.
FoundMask find_mask(Queue& queue, MaskMethod method, MaskMode mode, const Scan& scan,
                    const Sighting* sighting);

}  // namespace mixel::stages
