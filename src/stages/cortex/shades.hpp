#pragma once

#include "engine/run.hpp"

namespace mixel::stages {

/// A channel's noise over its contrast between GM and WM.
double noise_over_contrast(const model::EmOutcome& outcome, int channel);

/// The brain on the scale of Atlas::tissues, over the layout's box. It is from the T1 in that channel, with
/// its noise filtered, or without a T1 from the fractions. Those round the faint CSF of a narrow sulcus off
/// to GM.
DeviceImage cortex_shades(Queue& queue, const engine::Fitted& fitted, std::optional<int> t1);

}  // namespace mixel::stages
