#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "report/cohort.hpp"

namespace mixel::report {

/// A table, and the sidecar that describes its columns as BIDS does.
struct TableFiles {
  std::string tsv;
  std::string json;
};

inline constexpr const char* review_description =
    "The user's decision on the result: accept or reject, after outdated- if the result has changed since";

TableFiles volumes_table(const io::CohortSummary& cohort, const std::vector<Measure>& measures);

/// These two are empty if they would have no row.
TableFiles changes_table(const io::CohortSummary& cohort);
std::string passed_over_table(const io::CohortSummary& cohort);

struct Column {
  std::string name;
  std::string description;
  /// Of a row, ready for the file.
  std::function<std::string(std::size_t row)> cell;
  std::string units;
  /// The user's own entry for the sidecar, as JSON.
  std::string entry;
};

TableFiles lay_out_table(const std::vector<Column>& columns, std::size_t rows);

/// One field on one line, which a spreadsheet shows and does not compute.
std::string tsv_text(std::string_view text);
/// It stays a path to the same file.
std::string tsv_path(std::string_view path);
/// "n/a" unless it is finite.
std::string tsv_number(double value, int decimals = 3);

struct VolumeColumn {
  /// Without "_ml".
  std::string name;
  std::string description;
  /// NaN where there is none.
  std::function<double(const io::CohortScan&)> of;
};

/// The classes and the whole mask; the head, the parenchyma and the lesions; each structure.
std::vector<VolumeColumn> volume_columns(const io::CohortSummary& cohort);
/// The parcels and then the lobes, under names that volume_columns() does not have.
std::vector<VolumeColumn> cortex_columns(const io::CohortSummary& cohort);
/// Their names go without "_thickness_mm".
std::vector<VolumeColumn> thickness_columns(const io::CohortSummary& cohort);

}  // namespace mixel::report
