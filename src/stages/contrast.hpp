#pragma once

#include "mixel/options.hpp"
#include "stages/labelling.hpp"

namespace mixel::stages {

/// How bright each tissue is, in the image's units.
struct TissueLevels {
  double csf = 0;
  double gm = 0;
  double wm = 0;
};

/// From the cells whose tissue the network is sure of. GM is compared with the WM near it, so that a coil's
/// shading does not decide which of them is brighter.
TissueLevels tissue_levels(const Labelling& labelling, const ImageView& image);

/// By the order of the levels and their distances, so the place of zero does not matter.
Contrast contrast_of(const TissueLevels& levels);

/// "T1", "T2", "PD" or "FLAIR".
const char* contrast_title(Contrast contrast);

}  // namespace mixel::stages
