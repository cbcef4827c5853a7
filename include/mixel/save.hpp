#pragma once

// A segmentation as files with BIDS derivative names. Link mixel::io. The files are described in
// docs/outputs.md.

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/export.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/io/output.hpp"
#include "mixel/io/series.hpp"

namespace mixel::io {

/// Of the label image: 1 CSF, 2 GM, 3 WM as FAST has them, or 1 GM, 2 WM, 3 CSF as BIDS does.
enum class LabelOrder { fast, bids };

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
  LabelOrder label_order = LabelOrder::fast;
  /// Colour tables for 3D Slicer, ITK-SNAP and FreeView.
  bool colours = false;
  /// These three are for results of Engine::analyse: see PipelineOptions.
  bool standard_space = false;
  bool parcels = false;
  bool filled = false;
  /// A DICOM Segmentation, for a first image that was read from DICOM.
  bool dicom_segmentation = false;
  /// Adds the mask and the whole corrected head, which fMRIPrep then takes as its anatomical reference. It
  /// needs LabelOrder::bids.
  bool for_fmriprep = false;
  /// The cortex's thickness, which brings the parcels with it. It is for results of Engine::analyse.
  bool thickness = false;

  bool wants_parcels() const { return parcels || thickness; }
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
  /// What to call a lesion mask and an atlas that the user gave.
  std::string lesions;
  std::string atlas;
  /// Whether the run left out the aligning that the writer's options allow.
  bool channels_trusted = false;
  /// Of the first image, if it is DICOM.
  std::optional<Acquisition> source;
  /// The files that were read, as load_subject() lists them. A ResultWriter never replaces or removes these,
  /// and their paths appear in no output.
  std::vector<std::filesystem::path> input_files;
  /// What the files' tags, names and sidecars say, which the engine cannot know.
  std::vector<Notice> notices;
  /// What to call the user's corrections.
  std::string corrections = {};
};

/// The record's notices, then those of the result that have another code.
MIXEL_API std::vector<Notice> all_notices(const RunRecord& record, const Result& result);

/// `options` with the `keep_` members set that these files need.
MIXEL_API Options keeping_maps_for(const SaveOptions& save, Options options);

/// The files that a ResultWriter with these arguments writes.
MIXEL_API std::vector<std::filesystem::path> result_files(const SaveOptions& save, const Options& options,
                                                          std::size_t channels = 1);

/// How many images an Input has, which decides the files of its result.
struct InputCounts {
  std::size_t channels = 1;
  std::size_t priors = 0;
  bool lesions = false;
};

/// The same two for Engine::analyse. A result that the atlas could not fit has only some of these files.
/// Throws InputError if `save` asks for a file that no such result has.
MIXEL_API PipelineOptions keeping_results_for(const SaveOptions& save, PipelineOptions options);
MIXEL_API std::vector<std::filesystem::path> result_files(const SaveOptions& save,
                                                          const PipelineOptions& options,
                                                          const InputCounts& counts);

/// The files that exist under a name which mixel gives to an output of this prefix, with any options. They
/// are what a new result replaces. The `inputs`, and the outputs of a longer prefix, are not among them.
MIXEL_API std::vector<std::filesystem::path> earlier_files(const std::filesystem::path& prefix,
                                                           const std::vector<std::filesystem::path>& inputs);

/// The text of PREFIX_stats.json for a result of Engine::analyse, with no file written.
MIXEL_API std::string statistics_text(const SaveOptions& save, const PipelineOptions& options,
                                      const Input& input, const Geometry& geometry, const Result& result,
                                      const RunRecord& record = {});

/// Puts all the files of one segmentation in place of the earlier_files() of its prefix, or changes nothing.
class MIXEL_API ResultWriter {
 public:
  /// Make it before the work: it throws as OutputSet does if a file exists or cannot be written.
  ResultWriter(SaveOptions save, const Options& options, std::size_t channels = 1);
  /// For a result of Engine::analyse.
  ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts);

  /// Throws InputError if write() would have to replace one of the `inputs`, or to remove an earlier file
  /// without OutputOptions::overwrite. Call it to learn that before the work.
  void check(const std::vector<std::filesystem::path>& inputs) const;

  /// Call it once, with a result that was made with keeping_maps_for() or keeping_results_for(). Throws
  /// OutputError or Cancelled, or InputError as check() does or if the result does not match.
  void write(const Input& input, const Geometry& geometry, const Result& result,
             const RunRecord& record = {});

  /// write() in two steps, for results that must all be written before any of them appears.
  void stage(const Input& input, const Geometry& geometry, const Result& result,
             const RunRecord& record = {});
  void commit() { files_.commit(); }

 private:
  ResultWriter(SaveOptions save, PipelineOptions options, const InputCounts& counts, bool analysed);
  std::vector<std::filesystem::path> files_to_remove(const std::vector<std::filesystem::path>& inputs) const;

  SaveOptions save_;
  PipelineOptions options_;
  InputCounts counts_;
  bool analysed_;
  OutputSet files_;
};

}  // namespace mixel::io
