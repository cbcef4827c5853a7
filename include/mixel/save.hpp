#pragma once

// A segmentation as files with BIDS derivative names. Link mixel::io. The files are described in
// docs/outputs.md.

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/export.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/io/output.hpp"

namespace mixel::io {

/// What to write beside the labels, the label table, the fractions and the statistics.
struct SaveOptions {
  /// Starts the name of every file: "out/sub-01" gives "out/sub-01_dseg.nii.gz".
  std::filesystem::path prefix;
  bool report = true;
  bool mask = false;
  bool bias = false;
  bool corrected = false;
  bool posteriors = false;
  /// Where to write the timeline; empty for none.
  std::filesystem::path trace;
  /// Its `threads` caps all the writing together.
  OutputOptions output;
};

/// What the statistics, the report and the timeline tell of a run beyond its Result. All of it is optional.
struct RunRecord {
  /// What to call the inputs.
  std::vector<std::string> images;
  std::vector<std::string> priors;
  std::string mask;
  EngineOptions engine;
  /// Those from before the segmentation, such as Volume::warnings() and BrainMask::warnings.
  std::vector<std::string> warnings;
  /// Decisions that were taken for the user, such as BrainMask::note.
  std::vector<std::string> notes;
  /// When the work began. The total time runs from here.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// The caller's own stages. Those named "read" and "mask" also appear in the statistics.
  std::vector<Span> stages;
};

/// `options` with the `keep_` members set that these files need.
MIXEL_API Options keeping_maps_for(const SaveOptions& save, Options options);

/// The files that a ResultWriter with these arguments writes.
MIXEL_API std::vector<std::filesystem::path> result_files(const SaveOptions& save, const Options& options,
                                                          std::size_t channels = 1);

/// How many images an Input has, which decides the files of its result.
struct InputCounts {
  std::size_t channels = 1;
  std::size_t priors = 0;
};

/// The same two for Engine::analyse.
MIXEL_API PipelineOptions keeping_results_for(const SaveOptions& save, PipelineOptions options);
MIXEL_API std::vector<std::filesystem::path> result_files(const SaveOptions& save,
                                                          const PipelineOptions& options,
                                                          const InputCounts& counts);

/// Writes all the files of one segmentation, or none.
class MIXEL_API ResultWriter {
 public:
  /// Make it before the work: it throws as OutputSet does if a file exists or cannot be written.
  ResultWriter(SaveOptions save, Options options, std::size_t channels = 1);
  /// For a result of Engine::analyse.
  ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts);

  /// Call it once, with a result that was made with keeping_maps_for() or keeping_results_for(). Throws
  /// OutputError or Cancelled, or InputError if the result does not match.
  void write(const Input& input, const Geometry& geometry, const Result& result,
             const RunRecord& record = {});

 private:
  SaveOptions save_;
  PipelineOptions options_;
  InputCounts counts_;
  OutputSet files_;
};

}  // namespace mixel::io
