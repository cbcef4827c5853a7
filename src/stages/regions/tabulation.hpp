#pragma once

#include <set>
#include <string>
#include <vector>

#include "mixel/regions.hpp"
#include "support/workers.hpp"

namespace mixel::stages {

/// The codes of the regions that those names stand for, as in RegionOptions::relative_to. Throws InputError.
std::set<int> codes_named(const Anatomy& anatomy, const std::vector<std::string>& names);

/// These take a map on the grid of a result with structures. It is NaN where it saw nothing.
std::vector<RegionValues> tabulate(const Result& result, const std::vector<float>& map,
                                   const support::Workers& workers);
/// The values over all voxels whose structure or parcel has one of the codes.
RegionValues values_in(const Result& result, const std::vector<float>& map, const std::set<int>& codes);

}  // namespace mixel::stages
