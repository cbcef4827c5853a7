#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "mixel/engine.hpp"

namespace mixel::engine {

/// One run's progress, as its caller hears of it, and the time of its stages.
class Timeline {
 public:
  explicit Timeline(const Control& control) : control_(control) {}

  const Control& control() const { return control_; }

  /// Tells the caller, with a `done` that never falls. Throws Cancelled.
  void report(const std::string& stage, double done, int round = 0);

  /// From now on, `done` runs over that part of the whole work.
  void narrow_to(double from, double to) { part_ = {from, to}; }

  /// Ends the stage that began when the last one ended.
  void end_stage(const std::string& name);
  /// Leaves the time since then out, as for building kernels.
  void skip_stage() { began_ = std::chrono::steady_clock::now(); }

  /// Fills in the times of the result's profile, and tells the caller that all is done.
  void finish(Result& result) const;

 private:
  const Control& control_;
  double done_ = 0;
  std::pair<double, double> part_{0, 1};
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::vector<Span> stages_;
};

}  // namespace mixel::engine
