#pragma once

#include <string>
#include <vector>

#include "mixel/cohort.hpp"

namespace mixel::report {

/// A phrase for each way in which two finished scans were made or measured differently. Each of these moves
/// the volumes by more than a brain changes in years. What is not known of both scans counts as alike.
std::vector<std::string> differences_between(const io::CohortScan& first, const io::CohortScan& later);
std::vector<std::string> differences_between(const io::Acquisition& first, const io::Acquisition& later);

}  // namespace mixel::report
