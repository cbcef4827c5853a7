#pragma once

#include <algorithm>

#include "mixel/options.hpp"
#include "mixel/result.hpp"
#include "stages/find/labelling.hpp"

namespace mixel::stages {

/// How bright each tissue is, in the image's units.
struct TissueLevels {
  double csf = 0;
  double gm = 0;
  double wm = 0;
  /// Of all that the image shows. Air, bone or the purest CSF is close to no signal in any contrast.
  double darkest = 0;

  /// From the darkest tissue to the brightest.
  double range() const { return std::max({csf, gm, wm}) - std::min({csf, gm, wm}); }
};

/// The levels are from the cells whose tissue the network is sure of, and `values` from values_at(). GM is
/// compared with the WM near it, so that a coil's shading does not decide which of them is brighter.
TissueLevels tissue_levels(const CellSummaries& summaries, const std::vector<float>& values);

/// The share of the dura and the venous sinuses that is brighter than WM.
double bright_dura(const CellSummaries& summaries, const std::vector<float>& values,
                   const TissueLevels& levels);

/// It goes by the order of the levels and their distances, so the place of zero does not matter.
Contrast contrast_of(const TissueLevels& levels);

/// The same for one channel of a fit, by its first, middle and last class.
Contrast contrast_of(const std::vector<TissueClass>& classes, std::size_t channel);

/// The intensity of no signal. That is 0, unless the image was shifted or z-scored and has lost its zero.
double zero_of(const TissueLevels& levels);

/// "T1", "T2", "PD" or "FLAIR".
const char* contrast_title(Contrast contrast);

}  // namespace mixel::stages
