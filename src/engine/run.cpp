#include "engine/run.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <span>
#include <utility>

#include "model/em.hpp"
#include "model/unpack.hpp"
#include "support/class_name.hpp"

namespace mixel::engine {
namespace {

/// The change falls by about a constant factor a round, so its logarithm tells how far there is to go.
double share_of_rounds_done(std::span<const double> changes, int most_rounds, double tolerance) {
  const double by_count = static_cast<double>(changes.size()) / most_rounds;
  const double by_change =
      std::log(changes[0] / std::ranges::min(changes)) / std::log(changes[0] / tolerance);
  return std::isfinite(by_change) ? std::clamp(by_change, by_count, 1.0) : by_count;
}

}  // namespace

Run::Run(Queue& queue, Brain brain, model::Description model, const Options& options, Timeline& timeline)
    : queue_(queue),
      timeline_(timeline),
      brain_(std::move(brain)),
      shape_{std::move(model), brain_.channels(), options.neighbours},
      maps_(brain_.strips, shape_, options.keep_posteriors),
      work_(voxel_work(queue, brain_, shape_, maps_)) {
  timeline.report("filtering noise", 0.1);
  em_.emplace(brain_, shape_.model, options, timeline.control().warm_start.get(), *work_,
              [this](const auto& changes, const model::Round& next) { after_round(changes, next); });
}

void Run::converge(int rounds, double tolerance, Stretch stretch) {
  stretch_ = stretch;
  rounds_before_ = rounds_;
  most_rounds_ = rounds;
  tolerance_ = tolerance;
  em_->converge(rounds, tolerance);
  timeline_.end_stage("fit");
}

void Run::after_round(const std::vector<double>& changes, const model::Round& next) {
  rounds_ = changes.size();
  if (timeline_.control().on_preview) {
    work_->classify(next);
    std::vector<std::uint8_t> preview(brain_.layout->grid.voxels());
    model::unpack(*brain_.layout, ops::download_packed<std::uint8_t>(queue_, maps_.labels), preview);
    timeline_.control().on_preview(std::move(preview));
  }
  const double done =
      share_of_rounds_done(std::span(changes).subspan(rounds_before_), most_rounds_, tolerance_);
  timeline_.report("fitting", std::lerp(stretch_.from, stretch_.to, done), static_cast<int>(rounds_));
}

Fitted Run::classify() { return {brain_, maps_, em_->classify()}; }

Fitted settle(Queue& queue, const Checkpoint& from, int sweeps, bool keep_posteriors) {
  Maps maps(from.brain.strips, from.shape, keep_posteriors);
  maps.filtered = from.filtered;
  return {from.brain, maps, model::settle(from.em, sweeps, *voxel_work(queue, from.brain, from.shape, maps))};
}

Result describe(const Fitted& fitted) {
  const auto& [brain, maps, outcome] = fitted;
  Result result;
  result.grid = brain.layout->grid;
  for (int k = 0; k < outcome.fit.classes; ++k) {
    TissueClass& tissue =
        result.classes.emplace_back(TissueClass{support::class_name(k, outcome.fit.classes)});
    for (int c = 0; c < brain.channels(); ++c) {
      tissue.mean.push_back(brain.scales[c].to_raw(outcome.observed[k].mean[c]));
      tissue.sd.push_back(brain.scales[c].unit *
                          std::sqrt(std::max(outcome.observed[k].covariance[c][c], 0.0)));
    }
  }
  for (int c = 0; c < brain.channels(); ++c) {
    result.noise_sd.push_back(brain.scales[c].unit * outcome.noise[c]);
    result.intensity_origin.push_back(brain.scales[c].origin);
  }
  result.smoothing = outcome.smoothing;
  result.iterations = static_cast<int>(outcome.changes.size());
  result.converged = outcome.converged;
  result.changes = outcome.changes;
  result.fit = std::make_shared<const Fit>(outcome.fit);
  return result;
}

std::size_t collected_bytes(const Options& options, std::size_t channels) {
  return 1 + options.classes * sizeof(std::uint16_t) * (options.keep_posteriors ? 2 : 1) +
         (options.keep_corrected ? channels * sizeof(float) : 0);
}

Tasks collect(Queue& queue, const Fitted& fitted, const Options& options, ResultMemory& memory,
              Result& result) {
  const Brain& brain = fitted.brain;
  Tasks tasks;
  tasks.push_back(queue.workers().start([&, labels = memory.download<std::uint8_t>(fitted.maps.labels)] {
    model::unpack(*brain.layout, labels, result.labels = memory.take_map(0));
  }));
  const auto fractions = memory.download<std::uint16_t>(fitted.maps.fractions);
  const auto raw = memory.download<float>(options.keep_corrected ? brain.intensities : DeviceImage());
  result.fractions = model::share_maps(brain, fractions);
  result.posteriors = model::share_maps(brain, memory.download<std::uint16_t>(fitted.maps.posteriors));
  for (int c = 0; c < brain.channels(); ++c) {
    const model::BiasField& field = fitted.outcome.fit.fields[c];
    if (options.keep_bias) result.bias.push_back(model::bias_map(brain, field));
    if (options.keep_corrected) result.corrected.push_back(model::corrected_map(brain, raw, c, field));
  }
  for (std::size_t k = 0; const double voxels : model::total_shares(fractions, queue.workers()))
    result.classes[k++].volume_ml = voxels * result.grid.voxel_ml();
  return tasks;
}

void add_notice(Result& result, Notice notice) {
  if (notice.level == Notice::Level::warning) result.warnings.push_back(notice.message);
  result.notices.push_back(std::move(notice));
}

}  // namespace mixel::engine
