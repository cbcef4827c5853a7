#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "model/brain.hpp"
#include "model/voxel_work.hpp"
#include "support/workers.hpp"

namespace mixel::engine {

/// Records the host's stages of a run.
class StageClock {
 public:
  /// Ends the stage that began when the last one ended.
  void end_stage(const std::string& name);
  const std::vector<Span>& stages() const { return stages_; }
  double total_ms() const;

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::vector<Span> stages_;
};

/// Fits the model to a brain through `work`, and gives all of the Result but its device and profile.
Result run_model(const model::Brain& brain, model::VoxelWork& work, const Options& options,
                 const Control& control, const support::Workers& workers, StageClock& clock);

void report_progress(const Control& control, const Progress& progress);

}  // namespace mixel::engine
