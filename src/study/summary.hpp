#pragma once

#include <set>
#include <string>

#include "mixel/cohort.hpp"
#include "study/ledger.hpp"
#include "study/recipe.hpp"

// The files that speak of the whole cohort: its tables and pages, and those that make a BIDS data set.
namespace mixel::study {

/// Throws InputError if the folder is another data set or, unless `force`, has such files from elsewhere.
void refuse_foreign_folder(const Path& output, bool force);

/// Writes what makes the folder a BIDS derivative.
void describe_data_set(const Recipe& recipe, const Ledger& ledger);

/// What its record says, if that is of these inputs and options and its files are there; else pending. The
/// record may be any version's.
io::CohortScan state_of(const Scan& scan, const Recipe& recipe, const Ledger& ledger);

/// A warning if the scans that are done were not all made by one version of mixel; otherwise empty.
std::string mixed_versions(const io::CohortSummary& summary);

/// Whether this version has done every scan, or failed on it.
bool is_settled(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger);

/// The scans named in `to_do` count as pending.
io::CohortSummary summarise(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger,
                            const std::set<std::string>& to_do, const CancelToken& cancel);

bool has_summary(const Ledger& ledger);
void write_summary(const io::CohortSummary& summary, const Ledger& ledger);
void remove_summary(const Ledger& ledger);

}  // namespace mixel::study
