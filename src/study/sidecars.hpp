#pragma once

#include <map>
#include <vector>

#include "study/cohort.hpp"

namespace mixel::study {

/// Tells how images were made: from their DICOM tags, or the JSON files beside and, in BIDS, above them.
class Sidecars {
 public:
  io::Acquisition acquisition_of(const Image& image);

 private:
  /// From the most general to the image's own.
  std::vector<Path> files_for(const Path& image);

  /// The JSON files of each data set's top folder, which may have thousands of entries.
  std::map<Path, std::vector<Path>> top_files_;
};

}  // namespace mixel::study
