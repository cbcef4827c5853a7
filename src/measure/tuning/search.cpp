#include "measure/tuning/search.hpp"

#include <algorithm>
#include <optional>

#include "mixel/error.hpp"

namespace mixel::tuning {
namespace {

/// Each costs a compilation.
constexpr std::size_t most_trials = 24;
// Of two equally fast variants, one wins 8 of 9 pairs once in 50 times; the margin covers the rest.
constexpr std::size_t timed_pairs = 9;
constexpr int most_losses = 1;
constexpr double winning_ratio = 0.97;

std::vector<KernelVariant> one_step_from(const KernelVariant& centre) {
  using enum KernelVariant::NeighbourReads;
  const auto [lanes, rows, reads] = centre;
  const auto vector_reads = reads == texture ? plain : reads;
  return {{lanes, rows * 2, reads},
          {lanes, rows / 2, reads},
          {lanes * 2, rows, vector_reads},
          {lanes / 2, rows, vector_reads},
          // Wider, at the same group size.
          {lanes * 2, rows * 2, vector_reads},
          {lanes, rows, plain},
          {lanes, rows, tile},
          {1, rows, texture}};
}

std::vector<ConvolutionVariant> one_step_from(const ConvolutionVariant& centre) {
  const auto [lanes, run, group_size] = centre;
  const int longer = run == 2 ? 5 : 2 * run;
  return {{lanes * 2, run, group_size}, {lanes / 2, run, group_size}, {lanes, longer, group_size},
          {lanes, run / 2, group_size}, {lanes, run, group_size * 2}, {lanes, run, group_size / 2}};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Times the two in turn, so that a change of clock speed or load falls on both.
void race(const Stopwatch& challenger, const Stopwatch& holder, Outcome& trial) {
  std::vector<double> times;
  std::vector<double> ratios;
  int losses = 0;
  while (times.size() < timed_pairs && losses <= most_losses) {
    times.push_back(challenger());
    ratios.push_back(holder ? times.back() / holder() : 1);
    if (holder && !(ratios.back() < 1)) ++losses;
  }
  trial.time_ms = median(times);
  trial.ratio = median(ratios);
  const bool wins = !holder || (losses <= most_losses && trial.ratio < winning_ratio);
  trial.verdict = wins ? Outcome::Verdict::best : Outcome::Verdict::not_faster;
}

}  // namespace

template <class Variant>
Variant Search<Variant>::best(const Variant& start, const std::vector<Variant>& possible,
                              const Builder& build, const std::function<void(const Trial&)>& on_trial) {
  Variant best = start;
  Stopwatch best_stopwatch;
  std::vector<Variant> tried;
  std::string first_reason;
  const auto attempt = [&](const Variant& variant) {
    tried.push_back(variant);
    Trial trial{{}, variant};
    try {
      const Stopwatch stopwatch = build(variant);
      race(stopwatch, best_stopwatch, trial);
      if (trial.verdict == Outcome::Verdict::best)
        std::tie(best, best_stopwatch) = std::pair(variant, stopwatch);
    } catch (const DeviceError& error) {
      trial.reason = error.what();
      if (first_reason.empty()) first_reason = trial.reason;
    }
    on_trial(trial);
  };

  attempt(start);
  for (std::optional<Variant> centre; centre != best;) {
    centre = best;
    for (const Variant& variant : one_step_from(best)) {
      const bool is_new = std::ranges::count(tried, variant) == 0;
      if (is_new && std::ranges::count(possible, variant) > 0 && tried.size() < most_trials) attempt(variant);
    }
  }
  if (!best_stopwatch)
    throw DeviceError("device_unfit", "No kernel variant works on this device. " + first_reason);
  return best;
}

template struct Search<KernelVariant>;
template struct Search<ConvolutionVariant>;

}  // namespace mixel::tuning
