#pragma once

#include <string>
#include <vector>

#include "study/cohort.hpp"

// Volume files that a batch passes over by their names.
namespace mixel::study {

/// Why the file is no scan; empty if it may be one, or if one of the user's patterns spells out the word that
/// tells against it.
std::string why_no_scan(const Path& file, const std::vector<std::string>& include);

/// Of BIDS images that differ only in `desc`, keeps the raw one, or else the preprocessed one.
void pass_over_processed_copies(Cohort& cohort, const std::vector<std::string>& include);

/// sMRIPrep takes all the maps that it finds for a participant as one set. So this keeps each one's first
/// scan by name, or the first without a contrast agent if there is one. Throws InputError if `output` has
/// the result of another of their scans.
void keep_one_scan_per_participant(Cohort& cohort, const Path& output);

}  // namespace mixel::study
