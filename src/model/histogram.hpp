#pragma once

#include <cstdint>
#include <vector>

namespace mixel::model {

/// The counts of one channel's values inside the mask. Values beyond its range count in the end bins.
struct Histogram {
  double low = 0;
  double bin_width = 0;
  std::vector<std::uint32_t> counts;

  double value(std::size_t bin) const { return low + static_cast<double>(bin) * bin_width; }
  double quantile(double share) const;
};

}  // namespace mixel::model
