#pragma once

#include <vector>

#include "engine/run.hpp"
#include "stages/kernels.hpp"

namespace mixel::stages {

/// What paint() shows of the fit so far.
struct Painting {
  shared::Paint paint = shared::PAINT_CORRECTED;
  int channel = 0;
  /// For PAINT_WHITE, this is from seen_in_mask().
  DeviceImage seen = {};
  /// For PAINT_FRACTIONS, these are the packed fractions of three tissues.
  DeviceImage fractions = {};
};

/// Sets the mask's strips in `box`, an image of floats on box_of() the layout. Their voxels outside the mask
/// become 0.
void paint(Queue& queue, const engine::Brain& brain, const Fit& fit, const Painting& painting,
           const DeviceImage& box);

/// The brain on the scale of Atlas::tissues, from whatever the channels are, over the layout's box. It has no
/// bias field and no contrast of its own, which makes it the image to register.
DeviceImage appearance_of(Queue& queue, engine::Run& run, const std::vector<Contrast>& contrasts);

}  // namespace mixel::stages
