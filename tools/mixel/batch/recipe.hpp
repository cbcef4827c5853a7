#pragma once

#include <string>
#include <vector>

#include "cohort.hpp"
#include "common/subject.hpp"
#include "mixel/save.hpp"

namespace mixel::cli::batch {

/// What is done to every scan.
struct Recipe {
  /// All but the image.
  SubjectFiles inputs;
  Options options;
  /// All but the prefix. `overwrite` allows replacing files that no batch made.
  io::SaveOptions save;

  /// What follows the prefix in the name of each output: "_dseg.nii.gz". The statistics come last.
  std::vector<std::string> endings() const;

  /// Changes with all that changes this scan's results: mixel's version, the options, and the size and time
  /// of each input file. The device is not among them.
  std::string stamp(const Scan& scan) const;
};

}  // namespace mixel::cli::batch
