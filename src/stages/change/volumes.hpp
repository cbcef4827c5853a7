#pragma once

#include <array>
#include <optional>
#include <vector>

#include "mixel/change.hpp"
#include "registration/group.hpp"

namespace mixel::stages {

/// FreeSurfer's, for the left and the right.
inline constexpr std::array cortex_codes{3, 42};

/// One visit once it is registered to the others.
struct RegisteredVisit {
  const Result& result;
  const registration::Member& member;
  /// From the midway world to the visit's, by the skull alone. It is unset if that is not seen.
  std::optional<image::Affine> by_skull;
  /// How much more cortex the visit has than the mean, beyond what its field says.
  double surface_ml = 0;
  /// How far its intensities bend from the mean's, as the weight of their square.
  double bend = 0;
};

enum class Likeness {
  /// T1 scans of thin slices and one contrast. A change of intensity at the cortex's surface is one of the
  /// cortex.
  alike,
  /// That change may be one of the contrast, and counts only towards the uncertainty.
  unlike,
  /// The network's maps were compared in place of the images.
  by_network
};

/// For each visit, the volumes and their changes since the first. A part's volume is the integral of the
/// visit's Jacobian determinant over all visits' labels of it.
std::vector<std::vector<VolumeChange>> volume_changes(Queue& queue, const Grid& cells,
                                                      const std::vector<RegisteredVisit>& visits,
                                                      Likeness likeness);

}  // namespace mixel::stages
