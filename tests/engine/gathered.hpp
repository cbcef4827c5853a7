#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "engine/brain.hpp"
#include "mixel/engine.hpp"
#include "ops/kernels.hpp"

namespace mixel::testing {

/// The masked voxels of an input, as Engine::segment gathers them.
inline engine::Brain gathered(Queue& queue, const Input& input, const Options& options = {}) {
  std::vector<DeviceImage> channels;
  std::vector<DeviceImage> priors;
  std::ranges::transform(input.channels, std::back_inserter(channels), ops::scan_of);
  std::ranges::transform(input.priors, std::back_inserter(priors), ops::scan_of);
  const ops::Mask mask =
      engine::given_mask(queue, channels[0], input.mask ? ops::scan_of(*input.mask) : DeviceImage());
  return engine::gather_brain(queue, model::lay_out(ops::download(queue, mask)), channels, priors, options);
}

}  // namespace mixel::testing
