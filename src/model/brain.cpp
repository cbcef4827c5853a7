#include "model/brain.hpp"

#include <cmath>

namespace mixel::model {

IntensityScale scale_of(const Histogram& histogram, double zero) {
  const double low = histogram.quantile(0.02);
  const double high = histogram.quantile(0.98);
  const double width = std::max({high - low, histogram.bin_width, 1e-4 * std::abs(high), 1e-30});
  // A field multiplies, so it needs a true zero. Lacking one, put the darkest tissue where scans have it.
  constexpr double usual_darkest_over_width = 0.4;
  const double origin = low > zero ? zero : low - usual_darkest_over_width * width;
  const double unit = low + width - origin;
  return {origin, unit, width / unit};
}

}  // namespace mixel::model
