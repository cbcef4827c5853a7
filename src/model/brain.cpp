#include "model/brain.hpp"

#include <cmath>

#include "model/start_values.hpp"

namespace mixel::model {
namespace {

IntensityScale scale_of(const Histogram& histogram) {
  const double low = histogram.quantile(0.02);
  const double high = histogram.quantile(0.98);
  const double width = std::max({high - low, histogram.bin_width, 1e-4 * std::abs(high), 1e-30});
  // A field multiplies, so it needs a true zero. Lacking one, put the darkest tissue where scans have it.
  constexpr double usual_darkest_over_width = 0.4;
  const double origin = low > 0 ? 0 : low - usual_darkest_over_width * width;
  const double unit = low + width - origin;
  return {origin, unit, width / unit};
}

}  // namespace

Brain gather_brain(const Input& input, const Options& options, const support::Workers& workers) {
  Brain brain;
  brain.layout = std::make_shared<Layout>(lay_out(input, workers));
  brain.intensities = pack(input.channels, *brain.layout, workers);
  brain.priors = pack(input.priors, *brain.layout, workers);
  for (int c = 0; c < brain.channels(); ++c) {
    brain.histograms.push_back(
        histogram_of(brain.intensities, c, options.classes, brain.layout->mask_voxels, workers));
    brain.scales.push_back(scale_of(brain.histograms.back()));
  }
  brain.start = start_tissues(brain, options, workers);
  return brain;
}

}  // namespace mixel::model
