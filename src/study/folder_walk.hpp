#pragma once

#include <system_error>

#include "study/cohort.hpp"

namespace mixel::study {

/// The scans below a folder, which may be or hold BIDS data sets. Each is named by its path in the folder.
/// Throws InputError if there are none, or if a folder cannot be listed and it is the top one.
Cohort walk_folder(const Path& root, const Search& search);

/// Sorted, and without hidden ones.
std::vector<Path> folder_entries(const Path& folder, std::error_code& error);

/// Throws InputError for a cohort without scans, with `cause` or what was passed over.
void refuse_empty(const Cohort& cohort, const char* code, const std::string& cause);

/// By their spelling.
bool lies_below(const Path& path, const Path& folder);

/// Also a link that leads nowhere, as to a file that git-annex has not fetched.
bool is_listed(const Path& path);

// These follow links, and say no for what cannot be reached.
bool is_folder(const Path& path);
bool is_present(const Path& path);
bool is_same_file(const Path& a, const Path& b);

}  // namespace mixel::study
