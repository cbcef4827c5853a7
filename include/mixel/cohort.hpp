#pragma once

// The table and the index page of many segmentations. Link mixel::io. They are described in docs/batch.md.

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mixel/export.hpp"
#include "mixel/quality.hpp"

namespace mixel::io {

/// Any of the texts may be empty, and may hold any bytes.
struct CohortScan {
  enum class Status { pending, done, failed };

  std::string name;
  /// As BIDS has them: "sub-01", "ses-a".
  std::string participant;
  std::string session;
  /// What to call the input.
  std::string source;
  /// The path from the index page to the scan's report, with '/' between its parts.
  std::string report;
  Status status = Status::pending;
  /// One a class, if it is done.
  std::vector<double> volumes_ml;
  /// Of the two classes that are hardest to tell apart; 0 if unknown.
  double contrast_to_noise = 0;
  std::vector<std::string> warnings;
  /// Why it failed or is pending.
  std::string error;

  /// These are from Engine::analyse, where it gave them.
  std::optional<Verdict> verdict;
  /// The messages of Quality::reasons.
  std::vector<std::string> reasons;
  std::optional<double> intracranial_ml;
  std::optional<double> lesions_ml;
  std::optional<std::size_t> lesion_count;
  /// Each structure's name and volume, in the atlas's order.
  std::vector<std::pair<std::string, double>> structures_ml;
};

struct CohortSummary {
  int classes = 3;
  std::vector<CohortScan> scans;
  /// Those that belong to no scan.
  std::vector<std::string> warnings;
};

struct CohortFiles {
  std::string table_tsv;
  /// Describes the table's columns, as a BIDS sidecar does.
  std::string columns_json;
  std::string page_html;
};

/// "pending", "done" or "failed".
MIXEL_API const char* status_name(CohortScan::Status status);

/// Finds the outliers and lays out the files. Throws InputError if a scan that is done lacks a volume.
MIXEL_API CohortFiles cohort_files(const CohortSummary& cohort);

}  // namespace mixel::io
