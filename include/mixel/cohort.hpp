#pragma once

// The table and the index page of many segmentations. Link mixel::io. They are described in docs/batch.md.

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mixel/engine.hpp"
#include "mixel/export.hpp"
#include "mixel/io/geometry.hpp"
#include "mixel/io/series.hpp"
#include "mixel/quality.hpp"

namespace mixel::io {

/// The user's own columns: each one's heading and cell.
using Attributes = std::vector<std::pair<std::string, std::string>>;

/// What the user made of a result after looking at it.
enum class Decision { none, accept, reject };

struct Review {
  Decision decision = Decision::none;
  /// False if the result's labels have changed since the decision was made.
  bool is_current = true;
};

/// As the table has it: "n/a", "accept", "reject", "outdated-accept" or "outdated-reject".
MIXEL_API std::string review_text(const Review& review);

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

  /// Of the mixel that made its figures.
  std::string version;
  Acquisition acquisition;
  /// Such as "T2w+FLAIR".
  std::string further_channels;
  Attributes attributes;
  std::optional<double> age_years;
  /// When it was scanned, from any origin. Only the time between a participant's scans is written.
  std::optional<double> time_years;
  /// From cohort_picture().
  std::string picture;

  /// What the figures were measured on. A change is given only between scans that agree in these, and in
  /// their `acquisition`. What is not known is empty or 0.
  struct Basis {
    /// Of each image, as the statistics name them: "t1", "flair".
    std::vector<std::string> contrasts;
    std::array<double, 3> spacing_mm{};
    /// "auto", "nonzero" or "given".
    std::string mask;
    bool lesions_given = false;
  } basis;

  /// What a joint fit of its participant's visits found.
  struct Joint {
    /// The name of the first visit's scan, which may be this one.
    std::string first;
    /// As `report`, for the report on all visits.
    std::string report;
    Verdict verdict = Verdict::pass;
    std::vector<std::string> reasons;
    std::vector<VolumeChange> volumes;
    /// For each of `lesion_change_kinds`, how many there are since the visit before. It is empty if unknown.
    std::vector<std::size_t> changed_lesions;
    std::vector<ThicknessChange> thickness = {};
  };
  std::optional<Joint> joint;

  /// These three are as in the statistics, if they were asked for. Only the parcels that are no structures
  /// get a column. A thickness that is withheld is NaN.
  std::vector<std::pair<std::string, double>> parcels_ml = {};
  std::vector<std::pair<std::string, double>> lobes_ml = {};
  std::vector<std::pair<std::string, double>> thickness_mm = {};

  /// As Result::corrected_voxels.
  std::optional<std::size_t> corrected_voxels = {};
  Review review = {};
};

/// A file or series that is not one of the scans.
struct PassedOver {
  std::string source;
  std::string reason;
};

struct CohortSummary {
  int classes = 3;
  std::vector<CohortScan> scans;
  /// Those that belong to no scan.
  std::vector<std::string> warnings;
  std::vector<PassedOver> passed_over;
  /// For headings among the attributes: a JSON object that describes the column, as in participants.json.
  std::map<std::string, std::string> column_entries;
};

struct CohortFiles {
  std::string table_tsv;
  /// Describes the table's columns, as a BIDS sidecar does.
  std::string columns_json;
  std::string page_html;
  /// Where a long contact sheet goes on. They link to each other by cohort_page_name().
  std::vector<std::string> further_pages_html;
  /// These three are empty if there is no participant with several sessions, or nothing was passed over.
  std::string changes_tsv;
  std::string change_columns_json;
  std::string passed_over_tsv;
};

/// "pending", "done" or "failed".
MIXEL_API const char* status_name(CohortScan::Status status);

/// "index.html" for page 0, then "index-2.html".
MIXEL_API std::string cohort_page_name(std::size_t page);

/// A small JPEG of three slices with their labels, for the contact sheet. Throws OutputError.
MIXEL_API std::string cohort_picture(const Input& input, const Geometry& geometry, const Result& result);

/// A warning for each pair of visits that are too unlike for a change to be given.
MIXEL_API std::vector<std::string> withheld_changes(const CohortSummary& cohort);

/// For each participant with several sessions, one scan of each in the order of time, as places in `scans`.
/// Of a session's scans it takes the first, or else the one that is named like the first session's.
MIXEL_API std::vector<std::vector<std::size_t>> visits_in_time(const std::vector<CohortScan>& scans);

/// Finds the outliers and lays out the files. Throws InputError if a scan that is done lacks a volume.
MIXEL_API CohortFiles cohort_files(const CohortSummary& cohort);

}  // namespace mixel::io
