#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/cohort.hpp"
#include "mixel/error.hpp"
#include "mixel/io/series.hpp"
#include "mixel/options.hpp"

namespace mixel::study {

using Path = std::filesystem::path;

struct Image {
  /// A volume file or a DICOM folder. One from a list may not exist.
  Path path;
  /// Null unless it is a chosen DICOM series.
  std::shared_ptr<const io::Series> series;
  /// Of a further channel.
  Contrast contrast = Contrast::t1;
};

struct Visits;

struct Scan {
  Image image;
  /// The path within the input folder, or as the list gives it. Of a path that starts outside the list's
  /// folder, it is only the end that tells the scans apart.
  std::string source;
  /// The prefix of its outputs within the output folder; no two scans share one.
  std::string name;

  std::vector<Image> channels;
  /// Its own, in place of the cohort's. They may be empty.
  Path mask;
  Path lesions;
  /// Why it is bound to fail.
  std::optional<InputError> problem;
  std::vector<std::string> warnings;

  std::string participant;
  std::string session;
  /// Since 1970.
  std::optional<double> day;
  /// The user's own columns.
  io::Attributes attributes;
  /// Why the date that a table gives it is not its `day`.
  std::string date_problem;
  /// The whole path as a list gives it; empty for a scan of a folder.
  std::string listed;
  bool participant_is_listed = false;
  /// Null unless it is fitted jointly with others. It is then that one of their scans, counted from 0.
  std::shared_ptr<const Visits> visits;
  std::size_t visit = 0;
  /// The user's corrections: those of the list, or those that were saved beside its outputs. Both may be
  /// empty, and the saved ones go first.
  Path listed_corrections = {};
  Path saved_corrections = {};

  const Path& corrections() const {
    return saved_corrections.empty() ? listed_corrections : saved_corrections;
  }
};

/// One participant's scans, which are fitted jointly.
struct Visits {
  /// In the order of time. These copies have no `visits`.
  std::vector<Scan> scans;
  /// One for each, from any origin; or none.
  std::vector<double> days;
  /// The files about all of them are recorded as those of a scan with this name, which ends in "_change".
  Scan record;
};

struct Cohort {
  /// In the order of their names, which is the same on every machine.
  std::vector<Scan> scans;
  /// What a user would not expect to be left out.
  std::vector<std::string> warnings;
  std::vector<io::PassedOver> passed_over;
  /// Of participants.json: each column's entry, as JSON.
  std::map<std::string, std::string> column_entries;
};

struct Search {
  Contrast contrast = Contrast::t1;
  /// Further channels to find for each scan.
  std::vector<Contrast> with;
  io::SeriesChoice series;
  /// Patterns, of which a scan must match one. None: all scans.
  std::vector<std::string> include;
  /// BIDS labels without "sub-" and "ses-". None: all.
  std::vector<std::string> participants;
  std::vector<std::string> sessions;
  /// Files and folders that are no scans: the output folder, a mask, priors.
  std::vector<Path> ignored;
  unsigned threads = 0;
  CancelToken cancel;
  /// Whether the output folder already has a scan of this name.
  std::function<bool(const std::string&)> is_known_name = [](const std::string&) { return false; };
};

/// Scan::warnings are not recorded, since they go when a table is put right.
io::CohortScan with_warnings_of(const Scan& scan, io::CohortScan outcome);

/// The scans of a BIDS data set, a folder or a list. Throws InputError if there are none.
Cohort find_cohort(const Path& input, const Search& search);

}  // namespace mixel::study
