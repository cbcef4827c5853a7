#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.hpp"
#include "pipeline/lesion_marks.hpp"
#include "pipeline/priors.hpp"

namespace mixel::pipeline {

/// Finds lesions where the network expects them and the image shows them: in the FLAIR, or else in the first
/// image.
class LesionSearch {
 public:
  /// Weighs each voxel, as the fit so far corrects it. It paints that image in `scratch`, which is over the
  /// mask's box and 0 outside the mask. `findings` must outlive it.
  LesionSearch(engine::Run& run, const Findings& findings, const NetworkMaps& network,
               const support::Workers& workers, image::Volume& scratch);

  /// `appearance` is from update_appearance().
  LesionMarks marks(const image::Volume& appearance, const Atlas& atlas,
                    const registration::Deformation& deformation) const;

  struct Candidate {
    std::size_t index;
    float evidence;
  };

 private:
  const Findings& findings_;
  bool in_flair_;
  /// In the order of their voxels.
  std::vector<Candidate> candidates_;
};

}  // namespace mixel::pipeline
