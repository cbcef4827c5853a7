#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "mixel/options.hpp"
#include "model/brain.hpp"
#include "model/description.hpp"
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

/// Where an EM has ended.
struct Checkpoint {
  /// The E-step that would follow.
  Round round;
  EmOutcome outcome;
  /// From VoxelWork::saved().
  std::shared_ptr<const void> voxels;
};

/// Goes on with that many E-steps, so that the MRF follows a change of the priors while the parameters stay
/// as they are. It then makes the maps, in `work`, which must be new.
EmOutcome settle(const Checkpoint& from, int sweeps, VoxelWork& work);

/// Hears of each round's changes so far, and of the E-step that would follow.
using RoundObserver = std::function<void(const std::vector<double>& changes, const Round& next)>;

/// The EM on one brain. All that it is given must outlive it.
class Em {
 public:
  /// Measures and filters the noise. `warm_start` may be null.
  Em(const Brain& brain, const Description& model, const Options& options, const Fit* warm_start,
     VoxelWork& work, RoundObserver on_round);

  /// Runs at most that many more rounds, and no more than Options::iterations in all.
  void converge(int rounds, double tolerance);

  /// From now on a round visits one block in so many.
  void thin_out(int thinning);

  const Fit& fit() const { return estimator_->fit(); }
  const PerChannel& noise() const { return outcome_.noise; }

  /// Makes the maps of the fit so far, in `work`.
  const EmOutcome& classify();

  /// No round may follow.
  Checkpoint checkpoint() const;

 private:
  Round round_with(double smoothing) const;

  const Brain& brain_;
  const Description& model_;
  const Options& options_;
  VoxelWork& work_;
  RoundObserver on_round_;
  std::optional<Estimator> estimator_;
  int thinning_ = 1;
  bool lacks_states_ = false;
  Round round_;
  EmOutcome outcome_;
};

}  // namespace mixel::model
