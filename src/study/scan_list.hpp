#pragma once

#include "study/cohort.hpp"

namespace mixel::study {

/// The scans of a text file with a path on each line, or of a table with a column headed "path". Each is
/// named by its path below the list's folder, or else below the folder that holds all such scans. A table may
/// also give channels, masks and columns of the user's own. Throws InputError if none of them exists.
Cohort read_scan_list(const Path& list, const Search& search);

}  // namespace mixel::study
