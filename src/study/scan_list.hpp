#pragma once

#include "study/cohort.hpp"

namespace mixel::study {

/// The scans of a text file with a path on each line, or of a table with a column headed "path". A table may
/// also give channels, masks and columns of the user's own. Throws InputError if none of them exists.
Cohort read_scan_list(const Path& list, const Search& search);

}  // namespace mixel::study
