#pragma once

#include "study/cohort.hpp"

namespace mixel::study {

/// The scans below a folder, which may be or hold BIDS data sets. Each is named by its path in the folder.
/// Throws InputError if there are none, or if a folder cannot be listed and it is the top one.
Cohort walk_folder(const Path& root, const Search& search);

// These follow links, and say no for what cannot be reached.
bool is_folder(const Path& path);
bool is_present(const Path& path);
bool is_same_file(const Path& a, const Path& b);

}  // namespace mixel::study
