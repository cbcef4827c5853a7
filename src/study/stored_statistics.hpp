#pragma once

#include <string>

#include "mixel/cohort.hpp"
#include "study/cohort.hpp"

namespace mixel::study {

/// What a batch needs of a result's statistics, which every version of mixel writes.
struct StoredStatistics {
  /// The option's value, which may be "auto".
  std::string named_contrast;
  io::CohortScan::Basis basis;
  bool contrast_agent = false;
};

/// Nothing is known if the file is absent, damaged or too large.
StoredStatistics read_statistics(const Path& file);

}  // namespace mixel::study
