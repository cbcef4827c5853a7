#pragma once

#include "analysis.hpp"
#include "mixel/save_change.hpp"

namespace mixel::python {

/// One person's visits on their way to a Change, by the calls that `mixel change` makes.
class JointAnalysis {
 public:
  /// Each of `visits` gets its result. `days` is as for io::add_history().
  JointAnalysis(Engine& engine, const std::vector<Analysis*>& visits, const std::vector<double>& days,
                const Control& control);

  const Change& change() const { return change_; }
  /// Returns the files that it may have written.
  std::vector<std::filesystem::path> save(const io::Settings& settings, const std::filesystem::path& prefix,
                                          const CancelToken& cancel) const;

 private:
  PipelineOptions options_;
  std::vector<io::SubjectFiles> files_;
  std::vector<io::Subject> subjects_;
  Change change_;
};

}  // namespace mixel::python
