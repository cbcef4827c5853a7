#include "model/em.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mixel::model {
namespace {

/// Takes over what still suits from an earlier fit, and tells whether the tissues did.
bool adopt(const Fit& earlier, const Options& options, Fit& fit) {
  const auto same_units = [](const IntensityScale& a, const IntensityScale& b) {
    return a.origin == b.origin && a.unit == b.unit;
  };
  if (earlier.axes != fit.axes || !std::ranges::equal(earlier.scales, fit.scales, same_units)) return false;
  if (options.estimate_bias) fit.fields = earlier.fields;
  if (earlier.classes != fit.classes || earlier.contrast != fit.contrast || !options.start_means.empty())
    return false;
  std::copy_n(earlier.tissues.begin(), fit.classes, fit.tissues.begin());
  return true;
}

std::vector<Tissue> observed_tissues(const Sums& sums, const Fit& fit) {
  const int channels = static_cast<int>(fit.fields.size());
  std::vector<Tissue> observed;
  for (int k = 0; k < fit.classes; ++k) {
    observed.push_back(residual_moments(sums, k, channels));
    for (int c = 0; c < channels; ++c) observed[k].mean[c] += fit.tissues[k].mean[c];
  }
  return observed;
}

}  // namespace

Em::Em(const Brain& brain, const Description& model, const Options& options, const Fit* warm_start,
       VoxelWork& work, RoundObserver on_round)
    : brain_(brain), model_(model), options_(options), work_(work), on_round_(std::move(on_round)) {
  Fit start{brain.start,      std::vector<BiasField>(brain.channels()),
            brain.scales,     brain.layout->axes,
            options.contrast, model.tissues()};
  outcome_.noise = noise_of(work.probe_noise(noise_probe(brain)), brain);
  PerChannel noise = outcome_.noise;
  for (int c = 0; c < brain.channels(); ++c) noise[c] = model.muted[c] ? INFINITY : noise[c];
  const double noisiness = noise_over_contrast(noise, start.tissues, brain.channels());
  outcome_.smoothing = options.smoothing.value_or(automatic_smoothing(brain.layout->grid, noisiness));
  work.filter_noise(noise_filter(brain, noise, outcome_.smoothing > 0 ? noisiness : 0));

  const bool warm = warm_start != nullptr && adopt(*warm_start, options, start);
  estimator_.emplace(model, std::move(start), options.estimate_bias);
  round_ = round_with(0);
  if (warm) {
    // An M-step without the MRF would only pull good parameters away.
    work.sweep(round_);
    round_ = round_with(outcome_.smoothing);
  }
}

Round Em::round_with(double smoothing) const {
  constexpr double interior_sharpness = 2;
  return {.mixture = mixture_of(model_, fit().tissues, brain_.channels()),
          .fields = fit().fields,
          .neighbour_weights = mrf_weights(brain_.layout->grid, options_.neighbours),
          .smoothing = smoothing,
          .damping = smoothing > 2 ? 0.5 - 1 / smoothing : 0,
          .interior = smoothing > 0 ? interior_sharpness : 0,
          .prior_weight = options_.prior_weight,
          .thinning = thinning_};
}

void Em::converge(int rounds, double tolerance) {
  std::vector<double>& changes = outcome_.changes;
  for (; rounds > 0 && std::ssize(changes) < options_.iterations; --rounds) {
    Sums sums = work_.sweep(round_);
    for (double& sum : sums.values()) sum *= thinning_;
    changes.push_back(estimator_->update(sums));
    const bool felt_neighbours =
        !std::exchange(lacks_states_, false) && round_.smoothing == outcome_.smoothing;
    outcome_.converged = changes.back() < tolerance && felt_neighbours;
    round_ = round_with(outcome_.smoothing);
    on_round_(changes, round_);
    if (outcome_.converged) return;
  }
}

void Em::thin_out(int thinning) {
  lacks_states_ = thinning < thinning_;
  round_.thinning = thinning_ = thinning;
}

const EmOutcome& Em::classify() {
  outcome_.fit = fit();
  outcome_.observed = observed_tissues(work_.classify(round_), outcome_.fit);
  return outcome_;
}

Checkpoint Em::checkpoint() const {
  Checkpoint end{round_, outcome_, work_.saved()};
  end.outcome.fit = fit();
  return end;
}

EmOutcome settle(const Checkpoint& from, int sweeps, VoxelWork& work) {
  work.resume(from.voxels);
  for (; sweeps > 0; --sweeps) work.sweep(from.round);
  EmOutcome outcome = from.outcome;
  outcome.observed = observed_tissues(work.classify(from.round), outcome.fit);
  return outcome;
}

}  // namespace mixel::model
