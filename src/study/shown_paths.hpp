#pragma once

#include <string>
#include <vector>

#include "study/cohort.hpp"

// Folders are often named after patients, and a cohort's outputs get passed on. So these show no more of a
// path than tells the scans apart.
namespace mixel::study {

/// Gives each scan of a list its `name` and its `source`. `base` is the folder that relative paths start in.
void name_listed_scans(std::vector<Scan>& scans, const Path& base, const Search& search);

/// The message with only the last part of each absolute path in it.
std::string without_folders(const std::string& message);

/// Applies without_folders() to the messages, and to the user's cells.
void hide_folders(io::CohortSummary& summary);

}  // namespace mixel::study
