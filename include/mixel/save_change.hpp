#pragma once

// A Change as files. Link mixel::io. The files are described in docs/change.md.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "mixel/change.hpp"
#include "mixel/export.hpp"
#include "mixel/io/subject.hpp"
#include "mixel/save.hpp"

namespace mixel::io {

/// The days since 1970 of a date such as "2023-05-02". Throws InputError with the code "bad_date".
MIXEL_API int parse_date(const std::string& text);

/// Adds what the engine cannot know: the time between the visits, and what their tags and sidecars say of the
/// scanners. `days` has one for each visit, from any origin. If it is empty, DICOM's dates are used.
MIXEL_API void add_history(Change& change, const std::vector<Subject>& visits, std::vector<double> days = {});

/// The text of PREFIX_change.json, with no file written.
MIXEL_API std::string change_text(const Change& change);

/// What follows a visit's prefix in the names of the files that a Change adds to its result.
MIXEL_API std::vector<std::string> visit_endings(std::size_t visit, const PipelineOptions& options);
/// What follows "PREFIX_change" in the names of the files about all visits.
MIXEL_API std::vector<std::string> change_endings(const SaveOptions& save);

/// Writes the files of a Change, and puts them in place only once all are written.
class MIXEL_API ChangeWriter {
 public:
  /// Make it before the work: it throws as ResultWriter and its check() do. The files of visit N begin with
  /// PREFIX_ses-N, unless `visit_prefixes` has one for each.
  ChangeWriter(SaveOptions save, const PipelineOptions& options, const std::vector<SubjectFiles>& visits,
               std::vector<std::filesystem::path> visit_prefixes = {});

  /// All that it writes, but for those that the change has nothing for.
  const std::vector<std::filesystem::path>& files() const { return names_; }

  /// Call it once, with a change that was measured with keeping_results_for(). Throws as ResultWriter does.
  void write(const std::vector<Subject>& visits, const Change& change);

 private:
  SaveOptions save_;
  std::vector<std::filesystem::path> prefixes_;
  std::vector<std::vector<std::string>> endings_;
  std::vector<std::filesystem::path> names_;
  OutputSet files_;
  std::vector<ResultWriter> results_;
};

/// One visit of a saved Change, to be looked at beside the others.
struct SavedVisit {
  /// The brain in the midway space.
  Volume image;
  /// On that grid: 0, or a ChangedLesion::Kind. It is empty if the visit has no lesion changes.
  std::vector<std::uint8_t> changed;
  /// It has the time, the volumes and the changed lesions, whose centres are in the midway world.
  Visit figures;
};

struct SavedChange {
  std::vector<SavedVisit> visits;
  Verdict verdict = Verdict::pass;
  std::vector<Notice> notices;
};

/// Whether the name is that of one of the files about all visits.
MIXEL_API bool names_change(const std::filesystem::path& file);
/// Reads what a ChangeWriter wrote, from such a name. Throws InputError or Cancelled.
MIXEL_API SavedChange load_change(const std::filesystem::path& file, const CancelToken& cancel = {});

}  // namespace mixel::io
