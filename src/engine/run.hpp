#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "engine/solver.hpp"
#include "engine/timeline.hpp"
#include "model/brain.hpp"
#include "model/em.hpp"
#include "support/workers.hpp"

namespace mixel::engine {

/// A part of the whole work, as Progress::done at its start and at its end.
struct Stretch {
  double from = 0;
  double to = 1;
};

/// One model on one brain, from its images to its Result. It keeps references to all but `input` and `model`.
class Run {
 public:
  /// Packs the brain, uploads it and filters its noise. Throws InputError if it cannot be segmented.
  Run(Solver& solver, const Input& input, model::Description model, const Options& options,
      const support::Workers& workers, Timeline& timeline);

  const model::Brain& brain() const { return brain_; }
  const model::Description& model() const { return shape_.model; }
  model::Em& em() { return *em_; }

  /// For an atlas's priors, and for a number at each voxel. Their content is undefined.
  model::Packed<std::uint8_t> blank_priors() { return work_->blank_priors(); }
  model::Packed<std::int32_t> blank_places() { return work_->blank_places(); }

  /// Em::converge, with progress and previews.
  void converge(int rounds, double tolerance, Stretch stretch);
  /// Of the fit so far. The next call overwrites them.
  const model::Maps& make_maps();
  /// From the last maps. Call it once.
  Result result();

 private:
  void after_round(const std::vector<double>& changes, const model::Round& next);

  const Options& options_;
  const support::Workers& workers_;
  Timeline& timeline_;
  const ModelShape shape_;
  model::Brain brain_;
  std::unique_ptr<model::VoxelWork> work_;
  std::future<std::vector<std::uint8_t>> labels_;
  std::optional<model::Em> em_;
  Stretch stretch_;
  std::size_t rounds_before_ = 0;
  std::size_t rounds_ = 0;
  int most_rounds_ = 0;
  double tolerance_ = 0;
  model::EmOutcome outcome_;
  model::Maps maps_;
};

/// Adds it to the result's notices and, if it is a warning, to its warnings.
void add_notice(Result& result, Notice notice);

}  // namespace mixel::engine
