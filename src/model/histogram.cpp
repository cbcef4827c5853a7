#include "model/histogram.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <mutex>
#include <numeric>
#include <string>

#include "mixel/error.hpp"

namespace mixel::model {
namespace {

constexpr int histogram_bins = 4096;
constexpr std::size_t strips_per_task = 4096;

std::vector<float> first_distinct_values(const Packed<float>& intensities, int channel, std::size_t enough) {
  std::vector<float> seen;
  for (std::size_t s = 0; s < intensities.strips() && seen.size() < enough; ++s) {
    std::for_each_n(intensities.strip(s, channel), strip_voxels, [&](float value) {
      if (!std::isnan(value) && std::ranges::find(seen, value) == seen.end()) seen.push_back(value);
    });
  }
  return seen;
}

std::pair<float, float> value_range(const Packed<float>& intensities, int channel,
                                    const support::Workers& workers) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::pair range{infinity, -infinity};
  std::mutex merging;
  workers.for_ranges(intensities.strips(), strips_per_task, [&](std::size_t first, std::size_t end) {
    std::array<float, strip_voxels> low{};
    std::array<float, strip_voxels> high{};
    low.fill(infinity);
    high.fill(-infinity);
    for (std::size_t s = first; s < end; ++s) {
      const float* values = intensities.strip(s, channel);
      // Comparisons with NaN are false, which skips the voxels outside the mask.
      for (int i = 0; i < strip_voxels; ++i) low[i] = values[i] < low[i] ? values[i] : low[i];
      for (int i = 0; i < strip_voxels; ++i) high[i] = values[i] > high[i] ? values[i] : high[i];
    }
    const std::scoped_lock lock(merging);
    range = {std::min(range.first, std::ranges::min(low)), std::max(range.second, std::ranges::max(high))};
  });
  return range;
}

Histogram count_values(const Packed<float>& intensities, int channel, double low, double high,
                       bool skip_zeros, const support::Workers& workers) {
  Histogram histogram{low, (high - low) / (histogram_bins - 1), std::vector<std::uint64_t>(histogram_bins)};
  const auto scale = static_cast<float>(1 / histogram.bin_width);
  const auto origin = static_cast<float>(low);
  const float skipped = skip_zeros ? 0 : std::numeric_limits<float>::quiet_NaN();
  std::mutex merging;
  workers.for_ranges(intensities.strips(), strips_per_task, [&](std::size_t first, std::size_t end) {
    // Skipped voxels go to spare bins, one a lane, which keeps the loop free of branches and stalls.
    std::vector<std::uint32_t> counts(histogram_bins + strip_voxels);
    for (std::size_t s = first; s < end; ++s) {
      const float* values = intensities.strip(s, channel);
      std::array<int, strip_voxels> bins;
      for (int i = 0; i < strip_voxels; ++i) {
        const float position =
            std::min(histogram_bins - 1.F, std::max(0.F, (values[i] - origin) * scale + 0.5F));
        const int counted = static_cast<int>(!std::isnan(values[i])) & static_cast<int>(values[i] != skipped);
        bins[i] = counted * static_cast<int>(position) + (1 - counted) * (histogram_bins + i);
      }
      for (const int bin : bins) ++counts[bin];
    }
    const std::scoped_lock lock(merging);
    for (int bin = 0; bin < histogram_bins; ++bin) histogram.counts[bin] += counts[bin];
  });
  return histogram;
}

}  // namespace

double Histogram::quantile(double share) const {
  const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
  const auto wanted = static_cast<std::uint64_t>(std::ceil(share * total));
  std::size_t bin = 0;
  for (std::uint64_t below = counts[0]; below < wanted && bin + 1 < counts.size();) below += counts[++bin];
  return value(bin);
}

Histogram histogram_of(const Packed<float>& intensities, int channel, int classes, std::size_t mask_voxels,
                       const support::Workers& workers) {
  const std::size_t needed = std::max(3, classes);
  const std::size_t distinct = first_distinct_values(intensities, channel, needed + 1).size();
  if (distinct < needed) {
    const std::string image = intensities.maps() > 1 ? "channel " + std::to_string(channel + 1) : "the image";
    throw InputError("too_few_values", image + " has " + std::to_string(distinct) + " distinct value" +
                                           (distinct > 1 ? "s" : "") + " in the " +
                                           std::to_string(mask_voxels) + " voxels of the mask, too few for " +
                                           std::to_string(classes) +
                                           " classes; check that it is a scan, not a mask or a label map");
  }

  const bool skip_zeros = distinct > needed;
  const auto [lowest, highest] = value_range(intensities, channel, workers);
  Histogram histogram = count_values(intensities, channel, lowest, highest, skip_zeros, workers);
  // Each zoom gains a factor of up to 1000, so these cover the range of a float.
  constexpr int most_zooms = 13;
  for (int zoom = 0; zoom < most_zooms; ++zoom) {
    const double low = histogram.quantile(0.01);
    const double high = histogram.quantile(0.99);
    const double margin = (high - low) / 2 + histogram.bin_width;
    const bool resolved = high - low > histogram.bin_width * histogram_bins / 16;
    const bool below_float_precision = margin < 1e-5 * std::abs(high);
    if (resolved || below_float_precision) break;
    histogram = count_values(intensities, channel, low - margin, high + margin, skip_zeros, workers);
  }
  return histogram;
}

}  // namespace mixel::model
