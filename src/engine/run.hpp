#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "engine/device_work.hpp"
#include "engine/result_memory.hpp"
#include "engine/timeline.hpp"
#include "model/em.hpp"

namespace mixel::engine {

/// A part of the whole work, as Progress::done at its start and at its end.
struct Stretch {
  double from = 0;
  double to = 1;
};

/// A model as it was fitted, with its maps on the device.
struct Fitted {
  Brain brain;
  Maps maps;
  model::EmOutcome outcome;
};

/// Where a Run has ended. Copies share the images, which nothing writes any more.
struct Checkpoint {
  Brain brain;
  ModelShape shape;
  /// As in Maps.
  DeviceImage filtered;
  model::Checkpoint em;
};

/// The maps after model::settle(), under the priors that the checkpoint's brain has now.
Fitted settle(Queue& queue, const Checkpoint& from, int sweeps, bool keep_posteriors);

/// The EM of one model on one brain. It keeps references to the queue, the options and the timeline.
class Run {
 public:
  /// Measures and filters the noise. The brain's priors may be rewritten between rounds.
  Run(Queue& queue, Brain brain, model::Description model, const Options& options, Timeline& timeline);

  const Brain& brain() const { return brain_; }
  model::Em& em() { return *em_; }

  /// Em::converge, with progress and previews.
  void converge(int rounds, double tolerance, Stretch stretch);

  /// Makes the maps of the fit so far. The next call overwrites them.
  Fitted classify();

  /// No round may follow.
  Checkpoint checkpoint() const { return {brain_, shape_, maps_.filtered, em_->checkpoint()}; }

 private:
  void after_round(const std::vector<double>& changes, const model::Round& next);

  Queue& queue_;
  Timeline& timeline_;
  const Brain brain_;
  const ModelShape shape_;
  const Maps maps_;
  const std::unique_ptr<model::VoxelWork> work_;
  std::optional<model::Em> em_;

  Stretch stretch_;
  std::size_t rounds_before_ = 0;
  std::size_t rounds_ = 0;
  int most_rounds_ = 0;
  double tolerance_ = 0;
};

/// A result with the fit's numbers, but no maps and no volumes yet.
Result describe(const Fitted& fitted);

/// Work on the host that completes a result, while its next maps come down.
using Tasks = std::vector<std::future<void>>;

/// The bytes that collect() downloads for each voxel of a strip.
std::size_t collected_bytes(const Options& options, std::size_t channels);

/// Downloads the model's maps. They and the volumes are in `result` once the tasks have ended, which take the
/// first map of `memory`.
Tasks collect(Queue& queue, const Fitted& fitted, const Options& options, ResultMemory& memory,
              Result& result);

/// Adds it to the result's notices and, if it is a warning, to its warnings.
void add_notice(Result& result, Notice notice);

}  // namespace mixel::engine
