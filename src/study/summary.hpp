#pragma once

#include "mixel/cohort.hpp"
#include "study/ledger.hpp"
#include "study/recipe.hpp"

// The files that speak of the whole cohort: volumes.tsv, index.html, and those that make a BIDS data set.
namespace mixel::study {

/// Throws InputError if the folder is another data set or, unless `force`, has such files from elsewhere.
void refuse_foreign_folder(const Path& output, bool force);

/// Whether every scan is done or has failed.
bool is_settled(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger);

io::CohortSummary summarise(const Cohort& cohort, const Recipe& recipe, const Ledger& ledger,
                            const CancelToken& cancel);

void write_summary(const io::CohortSummary& summary, const Recipe& recipe, const Ledger& ledger);

}  // namespace mixel::study
