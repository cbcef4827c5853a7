#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mixel/cohort.hpp"
#include "mixel/review.hpp"
#include "study/cohort.hpp"
#include "support/path_text.hpp"

namespace mixel::study {

/// Within the output folder.
inline constexpr const char* ledger_folder = io::batch_state_folder;

/// What is known of one scan.
struct Record {
  /// Recipe::stamp() when it was last tried.
  std::string stamp;
  /// Whether mixel 0.1.0 wrote it, which knew a DICOM scan only as a folder.
  bool is_of_first_release = false;
  /// The size of each file that a batch may have made for it, by Recipe::endings().
  std::map<std::string, std::uintmax_t> files;
  /// The endings of files that its result has nothing for, as when the atlas could not fit.
  std::set<std::string> absent;
  /// Its names and paths are not kept.
  io::CohortScan outcome;
  /// If it was fitted jointly: the name and the stamp of the record of the files about all its visits.
  std::optional<std::pair<std::string, std::string>> change;
};

/// A folder of its own for files on their way to the output folder. It goes with this object.
class WorkFolder {
 public:
  WorkFolder(const Path& output, const std::string& owner);
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  const Path& path() const { return path_; }

  /// Both replace `target` in one step, or throw OutputError.
  void deliver(const Path& file, const Path& target) const;
  void deliver_text(const std::string& text, const Path& target) const;

 private:
  Path path_;
};

/// Waits until a file, or the names in a folder, would outlast a power cut. Throws OutputError.
void make_durable(const Path& path);

/// The state of an output folder: a file for each scan, replaced in one step. A scan belongs to one shard, so
/// shards share no file and need no locks, which cluster file systems often lack.
class Ledger {
 public:
  explicit Ledger(Path output) : output_(std::move(output)) {}

  /// Makes the folders, or throws OutputError.
  void create() const;

  const Path& output() const { return output_; }
  Path output_file(const Scan& scan, const std::string& ending) const {
    return output_ / support::path_of(scan.name + ending);
  }

  /// Empty if the scan was never tried. Throws InputError for a newer mixel's record.
  std::optional<Record> read(const Scan& scan) const;
  void write(const Scan& scan, const Record& record, const WorkFolder& work) const;

  /// Whether its files with these endings are all there, as they were written.
  bool has_files(const Scan& scan, const Record& record, const std::vector<std::string>& endings) const;

  /// Holds io::cohort_picture() of its last result.
  Path picture_file(const Scan& scan) const;

  /// Removes the WorkFolders that a killed run left for these scans, and any that is a day old.
  void clear_leftovers(const std::vector<Scan>& scans) const;
  void clear_all_leftovers() const;

 private:
  Path record_path(const Scan& scan) const;
  void clear_leftovers_if(const std::function<bool(const Path&)>& is_stale) const;

  Path output_;
};

}  // namespace mixel::study
