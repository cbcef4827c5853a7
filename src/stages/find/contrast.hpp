#pragma once

#include "mixel/options.hpp"
#include "mixel/result.hpp"
#include "stages/find/labelling.hpp"

namespace mixel::stages {

/// How bright each tissue is, in the image's units.
struct TissueLevels {
  double csf = 0;
  double gm = 0;
  double wm = 0;
};

/// The levels are from the cells whose tissue the network is sure of, and `values` from values_at(). GM is
/// compared with the WM near it, so that a coil's shading does not decide which of them is brighter.
TissueLevels tissue_levels(const CellSummaries& summaries, const std::vector<float>& values);

/// It goes by the order of the levels and their distances, so the place of zero does not matter.
Contrast contrast_of(const TissueLevels& levels);

/// The same for one channel of a fit, by its first, middle and last class.
Contrast contrast_of(const std::vector<TissueClass>& classes, std::size_t channel);

/// "T1", "T2", "PD" or "FLAIR".
const char* contrast_title(Contrast contrast);

}  // namespace mixel::stages
