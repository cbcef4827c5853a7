#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/path_text.hpp"

namespace mixel::report {

/// Of the user's corrections, which are no output.
inline constexpr const char* corrections_ending = "_desc-corrections_dseg.nii.gz";

/// The prefix of a result that the user has named by its prefix, its labels, its statistics, its report or
/// its corrections.
inline std::filesystem::path prefix_of_result(const std::filesystem::path& path) {
  const std::string name = support::text_of(path);
  for (const std::string_view ending :
       {"_stats.json", "_report.html", "_desc-aseg_dseg.nii.gz", corrections_ending, "_dseg.nii.gz"}) {
    if (name.ends_with(ending)) return support::path_of(name.substr(0, name.size() - ending.size()));
  }
  return path;
}

}  // namespace mixel::report
