#pragma once

// A segmentation and its corrections, to and from their files. All of it may throw, and takes time.

#include <filesystem>
#include <optional>
#include <string>

#include "mixel/review.hpp"
#include "segmenter.hpp"

namespace mixel::view {

/// Where a result is saved.
struct Destination {
  std::filesystem::path prefix;
  /// Set if a batch made the result.
  std::optional<io::BatchScan> batch_scan = {};
};

struct SavedResult {
  /// Its request has the options that it was made with, but no device.
  Segmentation done;
  /// They differ from those of `done` if they were changed after the result was made.
  Corrections corrections;
  /// Why the result cannot be fitted again, for the user; or empty.
  std::string obstacle;
  Destination source;
};

SavedResult read_result(const std::shared_ptr<const Scan>& scan, const Destination& source,
                        const CancelToken& cancel);

/// The files of `mixel segment` that the segmentation has.
io::SaveOptions outputs_of(const Segmentation& done, const std::filesystem::path& prefix);

/// A file that saving would replace or remove, if any. With `is_its_own`, the files there are an earlier
/// state of this result, and only those count that nothing would replace. Throws InputError if one is an open
/// image.
std::optional<std::filesystem::path> file_in_the_way(const Segmentation& done, const io::SaveOptions& files,
                                                     bool with_corrections, bool is_its_own);

/// `subject` has the corrections, as io::save_corrections() leaves it.
void write_result(const Segmentation& done, const io::Subject& subject, const io::SaveOptions& files);

}  // namespace mixel::view
