#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.hpp"
#include "image/volume.hpp"

namespace mixel::pipeline {

/// Voxels of the mask, by their index in its box.
struct LesionMarks {
  /// Nothing but a lesion is possible here.
  std::vector<std::size_t> lesions;
  /// What touches a lesion, and may join it.
  std::vector<std::size_t> fringe;
  /// White matter that is not quite normal. Like the fringe, it is no cortex.
  std::vector<std::size_t> doubtful;
};

/// Voxel by voxel, the model cannot tell a lesion from cortex or from a ventricle's lining. This grows each
/// from seeds that their surroundings leave no doubt of (after Schmidt et al. 2012). `priors` are the
/// atlas's, sampled with `guidance`.
LesionMarks search_lesions(engine::Run& run, const std::vector<Contrast>& contrasts,
                           const image::Volume& appearance, const model::Packed<std::uint8_t>& priors,
                           double guidance, const support::Workers& workers);

/// Those voxels of the mask that are above 0.5 in `given`.
LesionMarks given_lesions(const ImageView& given, const model::Layout& layout,
                          const support::Workers& workers);

/// Lets the model find lesions there and nowhere else.
void impose(const LesionMarks& marks, const model::Layout& layout, const model::Packed<std::uint8_t>& priors,
            const support::Workers& workers);

}  // namespace mixel::pipeline
