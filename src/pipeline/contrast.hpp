#pragma once

#include <array>
#include <vector>

#include "atlas/atlas.hpp"
#include "mixel/options.hpp"
#include "registration/deformation.hpp"

namespace mixel::pipeline {

/// How bright an image is where the atlas is sure of the tissue.
struct TissueLevels {
  double csf = 0;
  double gm = 0;
  double wm = 0;
  /// The brighter part of the cortex over the white matter next to it. Neither a coil's shading nor the CSF
  /// in thick slices moves it much.
  double gm_over_wm = 1;
};

/// A cell of an overview whose tissue the atlas is sure of.
struct SureCell {
  std::uint32_t index;
  int tissue;
  /// Cells that lie near each other have the same.
  int patch;
};

std::vector<SureCell> sure_tissues(const Grid& cells, const Atlas& atlas,
                                   const registration::Deformation& deformation,
                                   const support::Workers& workers);

TissueLevels tissue_levels(const image::Volume& cells, const std::vector<SureCell>& sure);

Contrast contrast_of(const TissueLevels& levels);

/// Whether a better registration could not change that it is a T1.
bool is_plainly_t1(const TissueLevels& levels);

/// "T1", "T2", "PD" or "FLAIR".
const char* contrast_title(Contrast contrast);

}  // namespace mixel::pipeline
