#pragma once

#include <vector>

#include "extraction/region.hpp"

namespace mixel::extraction {

/// Of a field's values in a region on the same block. It is quickest for values from 0 to 4. The field must
/// outlive it.
class Quantiles {
 public:
  Quantiles(const Field& field, Region region);

  /// The value that `share` of them lie below; 0 if there are none.
  float at(double share) const;

 private:
  /// Calls `visit(task, values)` for each run, where one task's calls follow each other.
  template <class Visit>
  void for_each_run(Visit visit) const;

  const Field& field_;
  Region region_;
  /// For each bin of a histogram, the values in it and below it.
  std::vector<int> so_far_;
};

}  // namespace mixel::extraction
