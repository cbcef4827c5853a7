#pragma once

// The user's own work on saved results: corrections, and decisions on a batch's scans. Link mixel::io.
// docs/correcting.md is the guide. No run replaces or removes the files that these functions write.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "mixel/cohort.hpp"
#include "mixel/export.hpp"
#include "mixel/settings.hpp"

namespace mixel::io {

/// PREFIX_desc-corrections_dseg.nii.gz, which need not exist. Here and below, `prefix` may also name one of
/// the result's files, as for load_result().
MIXEL_API std::filesystem::path corrections_file(const std::filesystem::path& prefix);

/// Replaces corrections_file() in one step with these codes, one for each voxel of the subject's first image.
/// They become the subject's corrections, so that a result which is then written with its input() and its
/// record names the file. Call it before the ResultWriter: the corrections are then safe even if that fails.
/// Throws InputError or OutputError, and then the file and the subject are as they were.
MIXEL_API void save_corrections(const std::filesystem::path& prefix, std::vector<std::uint8_t> corrections,
                                Subject& subject);

/// The decision in PREFIX_review.json; Decision::none without that file. Throws InputError if it is damaged.
MIXEL_API Review read_review(const std::filesystem::path& prefix);

/// A scan that has a result in a batch's output folder.
struct BatchScan {
  /// The batch's output folder, and the scan's name in the table.
  std::filesystem::path folder;
  std::string name;
  std::filesystem::path prefix;
  /// Of the result as it is now saved.
  std::optional<Verdict> verdict;
  std::vector<std::string> reasons;
  Review review;
  /// Whether it was fitted jointly with other visits. Only the batch can renew such a result, so save its
  /// corrections alone.
  bool joint = false;
  /// Volume files or DICOM folders, one a channel.
  std::vector<std::filesystem::path> images;
  /// Why batch_settings() would fail, in a sentence for the user; empty if the inputs are all there.
  std::string problem;
};

/// The folder of a batch's state, within its output folder.
inline constexpr const char* batch_state_folder = ".mixel-batch";

/// For a batch: notes what it ran a scan with, for the functions below. No folder's name and no file's name
/// can be read from the note. Throws OutputError.
MIXEL_API void note_batch_scan(const std::filesystem::path& folder, const std::string& name,
                               const Settings& settings, bool joint);

/// Whether a batch has written to this folder.
MIXEL_API bool is_batch_folder(const std::filesystem::path& folder);

/// The scans that have a result, worst first: by verdict, then by the number of reasons, then by name. It
/// reads a few small files for each scan. Throws InputError with the code "not_a_batch", or Cancelled.
MIXEL_API std::vector<BatchScan> batch_scans(const std::filesystem::path& folder,
                                             const CancelToken& cancel = {});

/// What the batch ran the scan with: `files` for load_subject(), `pipeline`, and `save` with the scan's
/// prefix and leave to overwrite. `files.corrections` is the scan's corrections_file() if that exists, and
/// else those of the batch's list, if any. The device is not among them. Throws InputError with the code
/// "source_missing" if an input is gone or was not recorded.
MIXEL_API Settings batch_settings(const BatchScan& scan);

/// Records the decision on the result as it is now saved, and puts it in the batch's volumes.tsv if that
/// exists. Decision::none withdraws it. Throws InputError or OutputError.
MIXEL_API Review record_decision(const BatchScan& scan, Decision decision);

/// Call it after saving a new result for the scan. It brings the scan's `review` in volumes.tsv up to date,
/// and marks the row as pending, since only the batch renews its figures.
MIXEL_API Review refresh_review(const BatchScan& scan);

}  // namespace mixel::io
