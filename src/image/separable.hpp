#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/wide_vectors.hpp"

// Resampling between grids that share their axes, one axis after another.
namespace mixel::image {

struct Tap {
  std::size_t index;
  float weight;
};
/// For each position along an axis of the output, the input positions that make it up, in rising order.
using Taps = std::vector<std::vector<Tap>>;

/// Adds `weight * input(first + x)` to each `sums[x]`.
template <class Input>
MIXEL_WIDE_VECTORS void add_row(Input input, std::size_t first, float weight, std::size_t width,
                                float* __restrict sums) {
  for (std::size_t x = 0; x < width; ++x) sums[x] += weight * input(first + x);
}

/// Calls `finish(y, row)` for the rows of one plane of the output, when only x is left to resample.
/// `input(i)` reads the input, whose size is `size`.
template <class Input, class Finish>
void resample_rows(Input input, const std::array<std::size_t, 3>& size, const std::array<Taps, 3>& taps,
                   std::size_t z, Finish finish) {
  const std::size_t width = size[0];
  // The last even and odd row of the input, resampled along z. A whole plane would not stay in the cache.
  std::array lines{std::vector<float>(width), std::vector<float>(width)};
  std::array<std::size_t, 2> held{SIZE_MAX, SIZE_MAX};
  std::vector<float> row(width);
  for (std::size_t y = 0; y < taps[1].size(); ++y) {
    std::ranges::fill(row, 0.0F);
    for (const auto [index, weight] : taps[1][y]) {
      float* const line = lines[index % 2].data();
      if (held[index % 2] != index) {
        held[index % 2] = index;
        std::fill_n(line, width, 0.0F);
        for (const Tap slice : taps[2][z])
          add_row(input, (slice.index * size[1] + index) * width, slice.weight, width, line);
      }
      add_row([line](std::size_t x) { return line[x]; }, 0, weight, width, row.data());
    }
    finish(y, row);
  }
}

/// The taps along x, with as many for each output, so that applying them takes no branch.
class RowFilter {
 public:
  explicit RowFilter(const Taps& taps);
  void apply(const float* row, float* out) const;

 private:
  std::size_t outputs_;
  /// [tap][output]
  std::vector<std::int32_t> indices_;
  std::vector<float> weights_;
};

}  // namespace mixel::image
