#pragma once

#include <vector>

#include "extraction/region.hpp"

namespace mixel::extraction {

/// Of a field's values in a region on the same block, to a 2000th. Those beyond 0 and 4 count as these.
class Quantiles {
 public:
  Quantiles(const Field& field, const Region& region);

  /// The value that `share` of them lie below; 0 if there are none.
  float at(double share) const;

 private:
  /// For each bin, the values in it and below it.
  std::vector<int> so_far_;
};

}  // namespace mixel::extraction
