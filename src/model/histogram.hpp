#pragma once

#include <cstdint>
#include <vector>

#include "model/packed.hpp"
#include "support/workers.hpp"

namespace mixel::model {

/// Of one channel inside the mask. Values beyond its range count in the end bins.
struct Histogram {
  double low = 0;
  double bin_width = 0;
  std::vector<std::uint64_t> counts;

  double value(std::size_t bin) const { return low + static_cast<double>(bin) * bin_width; }
  double quantile(double share) const;
};

/// Zooms in on the bulk of the values, so that a few wild ones cost no resolution. Zeros are left out, as
/// they mark missing data, unless fewer than `classes` values remain without them.
/// Throws InputError if the channel has too few distinct values to hold `classes` tissues.
Histogram histogram_of(const Packed<float>& intensities, int channel, int classes, std::size_t mask_voxels,
                       const support::Workers& workers);

}  // namespace mixel::model
