#pragma once

#include <string>
#include <vector>

#include "study/cohort.hpp"

// Volume files whose names show that they were made from a scan.
namespace mixel::study {

/// Why the file is no scan; empty if it may be one, or if one of the user's patterns spells out the word that
/// tells against it.
std::string why_no_scan(const Path& file, const std::vector<std::string>& include);

/// Of BIDS images that differ only in `desc`, keeps the raw one, or else the preprocessed one.
void pass_over_processed_copies(Cohort& cohort, const std::vector<std::string>& include);

}  // namespace mixel::study
