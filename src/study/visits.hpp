#pragma once

#include <vector>

#include "study/ledger.hpp"
#include "study/recipe.hpp"

// A longitudinal batch, whose unit of work is a participant.
namespace mixel::study {

/// Sets Scan::visits in one scan of each session, for every participant who has several. A scan that is bound
/// to fail stays by itself.
void join_visits(Cohort& cohort);

/// The scan with those that it is fitted with, in the order of time.
std::vector<Scan> with_other_visits(const Scan& scan);

/// Ledger::has_files() for the scan's own files, and for those about all of its visits.
bool has_outputs(const Scan& scan, const Record& record, const Recipe& recipe, const Ledger& ledger);

}  // namespace mixel::study
