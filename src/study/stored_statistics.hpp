#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mixel/cohort.hpp"
#include "study/cohort.hpp"

namespace mixel::study {

/// What a batch needs of a result's statistics, which every version of mixel writes.
struct StoredStatistics {
  /// The option's value, which may be "auto".
  std::string named_contrast;
  io::CohortScan::Basis basis;
  bool contrast_agent = false;
  /// These are as in io::CohortScan.
  using Figures = std::vector<std::pair<std::string, double>>;
  Figures parcels_ml = {};
  Figures lobes_ml = {};
  Figures thickness_mm = {};
  std::optional<std::size_t> corrected_voxels = {};
};

/// Nothing is known if the file is absent, damaged or too large.
StoredStatistics read_statistics(const Path& file);

}  // namespace mixel::study
