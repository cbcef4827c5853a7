#include "engine/run.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <span>
#include <utility>

#include "model/em.hpp"
#include "model/unpack.hpp"
#include "model/warnings.hpp"
#include "support/class_name.hpp"
#include "support/large_vector.hpp"

namespace mixel::engine {
namespace {

/// The change falls by about a constant factor a round, so its logarithm tells how far there is to go.
double share_of_rounds_done(std::span<const double> changes, int most_rounds, double tolerance) {
  const double by_count = static_cast<double>(changes.size()) / most_rounds;
  const double by_change =
      std::log(changes[0] / std::ranges::min(changes)) / std::log(changes[0] / tolerance);
  return std::isfinite(by_change) ? std::clamp(by_change, by_count, 1.0) : by_count;
}

void describe_fit(const model::Brain& brain, const model::EmOutcome& outcome,
                  const std::vector<double>& voxels, Result& result) {
  const int classes = static_cast<int>(voxels.size());
  for (int k = 0; k < classes; ++k) {
    TissueClass tissue{support::class_name(k, classes), {}, {}, voxels[k] * result.grid.voxel_ml()};
    for (int c = 0; c < brain.channels(); ++c) {
      tissue.mean.push_back(brain.scales[c].to_raw(outcome.observed[k].mean[c]));
      tissue.sd.push_back(brain.scales[c].unit *
                          std::sqrt(std::max(outcome.observed[k].covariance[c][c], 0.0)));
    }
    result.classes.push_back(std::move(tissue));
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
}

}  // namespace

Run::Run(Solver& solver, const Input& input, model::Description model, const Options& options,
         const support::Workers& workers, Timeline& timeline)
    : options_(options),
      workers_(workers),
      timeline_(timeline),
      shape_{std::move(model), static_cast<int>(input.channels.size()), options.neighbours} {
  solver.prepare(shape_);
  timeline.skip_stage();
  brain_ = model::gather_brain(input, options, workers);
  timeline.end_stage("gather");
  work_ = solver.work_on(brain_, shape_, options.keep_posteriors, workers);
  timeline.end_stage("set up");
  labels_ = support::large_vector_ahead<std::uint8_t>(brain_.layout->grid.voxels(), workers);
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
    auto preview = support::large_vector<std::uint8_t>(brain_.layout->grid.voxels());
    model::unpack_labels(*brain_.layout, work_->labels(), preview, workers_);
    timeline_.control().on_preview(std::move(preview));
  }
  const double done =
      share_of_rounds_done(std::span(changes).subspan(rounds_before_), most_rounds_, tolerance_);
  timeline_.report("fitting", std::lerp(stretch_.from, stretch_.to, done), static_cast<int>(rounds_));
}

const model::Maps& Run::make_maps() {
  outcome_ = em_->classify();
  return maps_ = work_->maps();
}

Result Run::result() {
  const model::Layout& layout = *brain_.layout;
  Result result;
  result.grid = layout.grid;
  result.labels = labels_.get();
  model::unpack_labels(layout, maps_.labels, result.labels, workers_);
  result.fractions = model::share_maps(brain_, maps_.fractions);
  result.posteriors = model::share_maps(brain_, maps_.posteriors);
  for (int c = 0; c < brain_.channels(); ++c) {
    if (options_.keep_bias) result.bias.push_back(model::bias_map(brain_, outcome_.fit.fields[c]));
    if (options_.keep_corrected)
      result.corrected.push_back(model::corrected_map(brain_, c, outcome_.fit.fields[c]));
  }
  describe_fit(brain_, outcome_, model::total_shares(maps_.fractions, workers_), result);
  for (Notice& warning : model::warnings_about(result, layout)) add_notice(result, std::move(warning));
  work_->describe(result.profile);
  timeline_.end_stage("collect");
  return result;
}

void add_notice(Result& result, Notice notice) {
  if (notice.level == Notice::Level::warning) result.warnings.push_back(notice.message);
  result.notices.push_back(std::move(notice));
}

}  // namespace mixel::engine
