#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mixel/image.hpp"
#include "mixel/result.hpp"

namespace mixel::report {

/// One channel's labelled voxels, from rows spread evenly through the volume.
struct IntensitySample {
  std::vector<float> observed;
  /// 1 where the result has no bias field.
  std::vector<float> bias;
  std::vector<std::uint8_t> labels;
};

IntensitySample sample_intensities(const Input& input, const Result& result, std::size_t channel);

struct Range {
  double low = 0;
  double high = 0;
};

/// Where all but about `tail` of the values at each end lie.
Range central_range(const std::vector<float>& values, double tail);

/// Of the bias-corrected intensities.
struct Histogram {
  Range range;
  /// For each class, the percentage of all voxels that has its label and falls into each bin.
  std::vector<std::vector<double>> percent;
};

Histogram class_histogram(const IntensitySample& sample, std::size_t classes, int bins);

}  // namespace mixel::report
