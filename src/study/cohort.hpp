#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mixel/cancel.hpp"
#include "mixel/options.hpp"

namespace mixel::study {

using Path = std::filesystem::path;

struct Scan {
  /// A volume file or a DICOM folder. One from a list may not exist.
  Path path;
  /// The path within the input folder, or as the list gives it.
  std::string source;
  /// The prefix of its outputs within the output folder; no two scans share one.
  std::string name;
};

struct Cohort {
  /// In the order of their names, which is the same on every machine.
  std::vector<Scan> scans;
  /// What a user would not expect to be left out.
  std::vector<std::string> warnings;
};

struct Search {
  Contrast contrast = Contrast::t1;
  /// Files and folders that are no scans: the output folder, a mask, priors.
  std::vector<Path> ignored;
  CancelToken cancel;
};

/// The scans of a BIDS data set, a folder or a list. Throws InputError if there are none.
Cohort find_cohort(const Path& input, const Search& search);

}  // namespace mixel::study
