#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/settings.hpp"

namespace mixel::python {

/// One subject on its way from files to a result, by the calls that `mixel segment` makes.
class Analysis {
 public:
  /// What a run made. It is all that a pickle holds.
  struct Outcome {
    Result result;
    /// As JSON.
    std::string statistics;
    double reading_ms = 0;
    double total_ms = 0;
  };

  /// Checks the settings and reads the files.
  Analysis(io::Settings settings, const CancelToken& cancel);
  /// Has no inputs, so it can only give its result, or pass that on to take_outcome().
  Analysis(Outcome outcome, std::uint64_t checksum)
      : outcome_(std::make_shared<Outcome>(std::move(outcome))), checksum_(checksum) {}

  /// A copy with the corrections that `files` name. It reads no other file.
  Analysis with_corrections(const io::SubjectFiles& files, const CancelToken& cancel) const;

  void run(Engine& engine, const Control& control);
  /// Takes the place of run(), for a visit of a joint fit.
  void adopt(Result result);
  /// Takes the place of run(). Throws InputError unless the other one was run on the same inputs.
  void take_outcome(const Analysis& other);
  std::vector<std::filesystem::path> save(const io::Settings& settings, const std::filesystem::path& prefix,
                                          const CancelToken& cancel) const;

  const io::Settings& settings() const { return settings_; }
  const PipelineOptions& options() const { return options_; }
  const io::Subject& subject() const { return subject_; }
  const io::Geometry& geometry() const { return subject_.geometry(); }
  ImageView first_image() const { return subject_.channels.at(0).view(); }
  const Outcome& outcome() const { return *outcome_; }
  const Result& result() const { return outcome_->result; }
  bool has_inputs() const { return !subject_.channels.empty(); }
  /// Of the inputs' voxels and geometry.
  std::uint64_t checksum() const;

 private:
  io::Settings settings_;
  io::Subject subject_;
  PipelineOptions options_;
  std::shared_ptr<const Outcome> outcome_;
  /// Stands for the inputs where there are none.
  std::uint64_t checksum_ = 0;
};

/// Reads the first image if it is a file.
io::Geometry first_geometry(const io::SubjectFiles& files);

}  // namespace mixel::python
