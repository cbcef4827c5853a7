#include "model/histogram.hpp"

#include <cmath>
#include <numeric>

namespace mixel::model {

double Histogram::quantile(double share) const {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  const auto wanted = static_cast<std::uint64_t>(std::ceil(share * total));
  std::size_t bin = 0;
  for (std::uint64_t below = counts[0]; below < wanted && bin + 1 < counts.size();) below += counts[++bin];
  return value(bin);
}

}  // namespace mixel::model
