#include "model/em.hpp"

#include <algorithm>
#include <cmath>

#include "model/start_values.hpp"

namespace mixel::model {
namespace {

/// Takes over what still suits from an earlier fit, and tells whether the tissues did.
bool adopt(const Fit& earlier, const Options& options, Fit& fit) {
  const auto same_units = [](const IntensityScale& a, const IntensityScale& b) {
    return a.origin == b.origin && a.unit == b.unit;
  };
  if (earlier.axes != fit.axes || !std::ranges::equal(earlier.scales, fit.scales, same_units)) return false;
  if (options.estimate_bias) fit.fields = earlier.fields;
  if (earlier.tissues.size() != fit.tissues.size() || earlier.contrast != fit.contrast) return false;
  fit.tissues = earlier.tissues;
  return true;
}

Round round_of(const Fit& fit, const Grid& grid, const Options& options, double smoothing) {
  constexpr double interior_sharpness = 2;
  return {.mixture = mixture_of(fit.tissues, static_cast<int>(fit.fields.size())),
          .fields = fit.fields,
          .neighbour_weights = mrf_weights(grid, options.neighbours),
          .smoothing = smoothing,
          .damping = smoothing > 2 ? 0.5 - 1 / smoothing : 0,
          .interior = smoothing > 0 ? interior_sharpness : 0,
          .prior_weight = options.prior_weight};
}

std::vector<Tissue> observed_tissues(const Sums& sums, const Fit& fit) {
  const int channels = static_cast<int>(fit.fields.size());
  std::vector<Tissue> observed;
  for (int k = 0; k < std::ssize(fit.tissues); ++k) {
    observed.push_back(residual_moments(sums, k, channels));
    for (int c = 0; c < channels; ++c) observed[k].mean[c] += fit.tissues[k].mean[c];
  }
  return observed;
}

}  // namespace

EmOutcome run_em(const Brain& brain, const Options& options, const Fit* warm_start, VoxelWork& work,
                 const RoundObserver& on_round) {
  const Grid& grid = brain.layout->grid;
  Fit start{start_tissues(brain, options), std::vector<BiasField>(brain.channels()), brain.scales,
            brain.layout->axes, options.contrast};

  EmOutcome outcome;
  outcome.noise = noise_of(work.probe_noise(noise_probe(brain)), brain);
  const double noisiness = noise_over_contrast(outcome.noise, start.tissues, brain.channels());
  outcome.smoothing = options.smoothing.value_or(automatic_smoothing(grid, noisiness));
  work.filter_noise(noise_filter(brain, outcome.noise, outcome.smoothing > 0 ? noisiness : 0));

  const bool warm = warm_start != nullptr && adopt(*warm_start, options, start);
  Round round = round_of(start, grid, options, 0);
  if (warm) {
    // An M-step without the MRF would only pull good parameters away.
    work.sweep(round);
    round = round_of(start, grid, options, outcome.smoothing);
  }

  Estimator estimator(std::move(start), options.estimate_bias);
  while (!outcome.converged && std::ssize(outcome.changes) < options.iterations) {
    outcome.changes.push_back(estimator.update(work.sweep(round)));
    outcome.converged = outcome.changes.back() < options.tolerance && round.smoothing == outcome.smoothing;
    round = round_of(estimator.fit(), grid, options, outcome.smoothing);
    on_round(outcome.changes, round);
  }
  outcome.fit = estimator.fit();
  outcome.observed = observed_tissues(work.classify(round), outcome.fit);
  return outcome;
}

}  // namespace mixel::model
