#include "engine/run.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

#include "model/em.hpp"
#include "model/unpack.hpp"
#include "model/warnings.hpp"
#include "support/class_name.hpp"
#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::engine {
namespace {

/// The change falls by about a constant factor a round, so its logarithm tells how far there is to go.
double share_of_rounds_done(const std::vector<double>& changes, const Options& options) {
  const double by_count = static_cast<double>(changes.size()) / options.iterations;
  const double by_change =
      std::log(changes[0] / std::ranges::min(changes)) / std::log(changes[0] / options.tolerance);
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
  for (int c = 0; c < brain.channels(); ++c)
    result.noise_sd.push_back(brain.scales[c].unit * outcome.noise[c]);
  result.smoothing = outcome.smoothing;
  result.iterations = static_cast<int>(outcome.changes.size());
  result.converged = outcome.converged;
  result.changes = outcome.changes;
  result.fit = std::make_shared<const Fit>(outcome.fit);
}

}  // namespace

void StageClock::end_stage(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  stages_.push_back(
      {name, Span::Kind::host, began_, std::chrono::duration<double, std::milli>(now - began_).count()});
  began_ = now;
}

double StageClock::total_ms() const {
  return std::accumulate(stages_.begin(), stages_.end(), 0.0,
                         [](double total, const Span& stage) { return total + stage.duration_ms; });
}

void report_progress(const Control& control, const Progress& progress) {
  if (control.on_progress) control.on_progress(progress);
  control.cancel.throw_if_cancelled();
}

Result run_model(const model::Brain& brain, model::VoxelWork& work, const Options& options,
                 const Control& control, const support::Workers& workers, StageClock& clock) {
  const model::Layout& layout = *brain.layout;
  const auto blank_labels = [&] {
    std::vector<std::uint8_t> labels;
    labels.reserve(layout.grid.voxels());
    support::prefer_large_pages(labels.data(), labels.capacity());
    labels.resize(layout.grid.voxels());
    return labels;
  };
  // Its page faults take as long as several rounds on a GPU.
  auto labels =
      std::async(workers.pool.size() == 1 ? std::launch::deferred : std::launch::async, blank_labels);

  report_progress(control, {"filtering noise", 0, 0.1});
  const auto on_round = [&](const std::vector<double>& changes, const model::Round& next) {
    if (control.on_preview) {
      work.classify(next);
      std::vector<std::uint8_t> preview = blank_labels();
      model::unpack_labels(layout, work.labels(), preview, workers);
      control.on_preview(std::move(preview));
    }
    report_progress(control,
                    {"fitting", int(changes.size()), 0.2 + 0.7 * share_of_rounds_done(changes, options)});
  };
  const model::EmOutcome outcome = model::run_em(brain, options, control.warm_start.get(), work, on_round);
  clock.end_stage("fit");

  const model::Maps maps = work.maps();
  Result result;
  result.grid = layout.grid;
  result.labels = labels.get();
  model::unpack_labels(layout, maps.labels, result.labels, workers);
  result.fractions = model::share_maps(brain, maps.fractions);
  result.posteriors = model::share_maps(brain, maps.posteriors);
  for (int c = 0; c < brain.channels(); ++c) {
    if (options.keep_bias) result.bias.push_back(model::bias_map(brain, outcome.fit.fields[c]));
    if (options.keep_corrected)
      result.corrected.push_back(model::corrected_map(brain, c, outcome.fit.fields[c]));
  }
  describe_fit(brain, outcome, model::total_shares(maps.fractions, workers), result);
  result.warnings = model::warnings_about(result, layout);
  clock.end_stage("collect");
  if (control.on_progress) control.on_progress({"done", result.iterations, 1});
  return result;
}

}  // namespace mixel::engine
