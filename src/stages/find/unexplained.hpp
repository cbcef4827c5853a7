#pragma once

#include <vector>

#include "engine/run.hpp"
#include "stages/find/contrast.hpp"

// Tissue that is no healthy brain and no white-matter lesion: a tumour, an infarct or the cavity that either
// leaves. It is taken out of the mask, so that no volume counts it.
namespace mixel::stages {

/// The images and the labellings in which to look for it.
struct MassSources {
  /// The first image, with the levels of its tissues and its labelling.
  ImageView scan;
  const TissueLevels& levels;
  const DeviceImage& labelling;
  /// Those of a FLAIR beside the first image, or empty ones. What it alone shows must be brighter than its
  /// GM, so that a loss of its signal takes nothing from the first image.
  const FlairLabellings& flair;
  double flair_gm = 0;
};

/// The voxels of `mask` in which the labeller sees a mass, but for those above 0.5 in `given_lesions`, which
/// may be empty.
std::vector<model::Run> find_unexplained(Queue& queue, const MassSources& sources, const model::BitMask& mask,
                                         const DeviceImage& given_lesions);

/// Adds those voxels to a result that was fitted without them. Its bias fields and corrected images go on
/// through them, so that those have no hole. `channels` are the scans that were fitted.
void add_unexplained(const std::vector<model::Run>& runs, const std::vector<DeviceImage>& channels,
                     Result& result);

}  // namespace mixel::stages
