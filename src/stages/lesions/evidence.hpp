#pragma once

#include <cstdint>
#include <vector>

#include "engine/brain.hpp"
#include "model/estimate.hpp"
#include "stages/find/contrast.hpp"
#include "stages/register/atlas_views.hpp"

namespace mixel::stages {

/// What the search for lesions reads.
struct LesionSources {
  const engine::Brain& brain;
  const Fit& fit;
  /// One a channel.
  const std::vector<Contrast>& contrasts;
  const std::vector<TissueLevels>& levels;
  const DeviceImage& labelling;
  /// From seen_in_mask() and appearance_of().
  const DeviceImage& seen;
  const DeviceImage& appearance;
  /// AtlasViews::priors.
  const DeviceImage& atlas_priors;
  const registration::Deformation& deformation;
};

/// Weighs each voxel of a channel where the network expects a lesion. For each strip, it gives a bit for each
/// voxel that may be a lesion's edge, and then one for each that is a seed.
std::vector<std::uint32_t> weigh_lesions(Queue& queue, const LesionSources& sources, int channel);

}  // namespace mixel::stages
