#pragma once

#include <functional>
#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"
#include "model/estimate.hpp"
#include "model/voxel_work.hpp"

namespace mixel::model {

struct EmOutcome {
  Fit fit;
  PerChannel noise{};
  double smoothing = 0;
  /// One a round.
  std::vector<double> changes;
  bool converged = false;
  /// The moments of each tissue's unfiltered intensities.
  std::vector<Tissue> observed;
};

/// Hears of each round's changes so far, and of the E-step that would follow.
using RoundObserver = std::function<void(const std::vector<double>& changes, const Round& next)>;

/// Fits the model, and leaves the maps in `work`. `warm_start` may be null.
EmOutcome run_em(const Brain& brain, const Options& options, const Fit* warm_start, VoxelWork& work,
                 const RoundObserver& on_round);

}  // namespace mixel::model
