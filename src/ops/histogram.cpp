#include "ops/histogram.hpp"

#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"
#include "ops/pack.hpp"

namespace mixel::ops {
namespace {

/// `bins` is the value of the first bin, the bins for each unit, and a value to leave out.
void count_plainly(const DeviceImage& packed, int map, const compute::Float4& bins,
                   const DeviceImage& counts) {
  const model::Packed<float> values = packed_values<float>(packed);
  for (std::size_t s = 0; s < values.strips(); ++s) {
    for (const float value : std::span(values.strip(s, map), STRIP)) {
      if (std::isnan(value) || value == bins[2]) continue;
      const float place = std::min(HISTOGRAM_BINS - 1.F, std::max(0.F, (value - bins[0]) * bins[1] + 0.5F));
      ++counts.values<std::uint32_t>()[static_cast<int>(place)];
    }
  }
}

model::Histogram count_values(Queue& queue, const DeviceImage& packed, int map, double low, double high,
                              bool skip_zeros) {
  const double bin_width = (high - low) / (HISTOGRAM_BINS - 1);
  const compute::Float4 bins{static_cast<float>(low), static_cast<float>(1 / bin_width),
                             skip_zeros ? 0 : NAN};
  const DeviceImage counts = compute::table_of(std::vector<std::uint32_t>(HISTOGRAM_BINS));
  if (queue.is_reference()) {
    count_plainly(packed, map, bins, counts);
  } else {
    constexpr double voxels = STRIPS_PER_HISTOGRAM * STRIP;
    const compute::Reach strips = compute::reach_of_items(STRIPS_PER_HISTOGRAM);
    queue.run(program(), "count_values",
              {compute::divided_up(packed.planes(), STRIPS_PER_HISTOGRAM), 4 * voxels, 5 * voxels},
              compute::Int4{map, int(packed.grid.size[1]), int(packed.planes())}, bins, strips,
              reads(packed, strips), writes(counts));
  }
  return {low, bin_width, queue.download<std::uint32_t>(counts)};
}

}  // namespace

model::Histogram histogram_of(Queue& queue, const DeviceImage& packed, int map,
                              const std::array<float, 2>& range, bool skip_zeros) {
  model::Histogram histogram = count_values(queue, packed, map, range[0], range[1], skip_zeros);
  // Each zoom gains a factor of up to 1000, so these cover the range of a float.
  constexpr int most_zooms = 13;
  for (int zoom = 0; zoom < most_zooms; ++zoom) {
    const double low = histogram.quantile(0.01);
    const double high = histogram.quantile(0.99);
    const double margin = (high - low) / 2 + histogram.bin_width;
    const bool resolved = high - low > histogram.bin_width * HISTOGRAM_BINS / 16;
    const bool below_float_precision = margin <= 1e-5 * std::abs(high);
    if (resolved || below_float_precision) break;
    histogram = count_values(queue, packed, map, low - margin, high + margin, skip_zeros);
  }
  return histogram;
}

}  // namespace mixel::ops
