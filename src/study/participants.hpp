#pragma once

#include <optional>
#include <string>

#include "study/cohort.hpp"
#include "study/table_file.hpp"

// What the user's own tables say of each scan.
namespace mixel::study {

/// Gives the scan the row's cells, but for the blank ones and those of `used` columns.
void add_attributes(Scan& scan, const Table& table, const Cells& row, const std::vector<std::size_t>& used);

/// From participants.tsv, and each subject's sessions.tsv and scans.tsv, of a scan's BIDS data set; for other
/// scans, from a participants.tsv in `folder`. A table that cannot be read gets a warning,
/// and one that is too large an InputError.
void add_participants(Cohort& cohort, const Path& folder);

/// Throws InputError for a date that cannot be read, if it would put a participant's scans in order.
void refuse_doubtful_dates(const Cohort& cohort);

/// From its column `age`, in the units that participants.json gives.
std::optional<double> age_in_years(const Scan& scan, const Cohort& cohort);

}  // namespace mixel::study
