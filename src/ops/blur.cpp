#include "ops/blur.hpp"

#include <algorithm>
#include <cmath>

#include "ops/rows.hpp"

namespace mixel::ops {
namespace {

/// From the centre outwards. The last stays 0.
using BlurTaps = std::array<double, BLUR_REACH + 2>;

/// `side` is the weight of each neighbour in one pass, where the centre's is 1.
BlurTaps taps_of(double side, int passes) {
  BlurTaps taps{1};
  for (; passes > 0; --passes) {
    const BlurTaps before = taps;
    for (int k = 0; k <= BLUR_REACH; ++k)
      taps[k] = (before[k] + side * (before[std::abs(k - 1)] + before[k + 1])) / (1 + 2 * side);
  }
  return taps;
}

void blur_plainly(const DeviceImage& source, int axis, const BlurTaps& taps, const DeviceImage& target) {
  const compute::Int4 size = compute::size_of(source.grid);
  const int stride = std::array{1, size[0], size[0] * size[1]}[axis];
  const std::span<const float> values = source.values<float>();
  for (int i = 0; float& blurred : target.values<float>()) {
    const int at = i / stride % size[axis];
    double sum = 0;
    for (int step = -BLUR_REACH; step <= BLUR_REACH; ++step) {
      if (const double tap = taps[std::abs(step)]; tap > 0)
        sum += tap * values[i + (std::clamp(at + step, 0, size[axis] - 1) - at) * stride];
    }
    blurred = static_cast<float>(sum);
    ++i;
  }
}

DeviceImage blur_along(Queue& queue, const DeviceImage& source, int axis, const BlurTaps& taps) {
  const Grid& grid = source.grid;
  DeviceImage target(grid);
  if (queue.is_reference()) {
    blur_plainly(source, axis, taps, target);
    return target;
  }
  const compute::Reach planes = planes_of_rows(grid, BLUR_REACH);
  queue.run(program(), "blur", blocks_of_rows(grid, 8, 13), compute::size_of(grid, axis),
            compute::Float4{float(taps[1]), float(taps[2]), float(taps[3]), float(taps[4])}, float(taps[0]),
            planes, reads(source, planes), writes(target, planes));
  return target;
}

}  // namespace

DeviceImage blur(Queue& queue, DeviceImage image, double sigma_mm, int passes) {
  for (int axis = 0; axis < 3; ++axis) {
    const double side = std::exp(-std::pow(image.grid.spacing_mm[axis] / sigma_mm, 2) / 2);
    image = blur_along(queue, image, axis, taps_of(side, passes));
  }
  return image;
}

DeviceImage blur_by(Queue& queue, DeviceImage image, const std::array<double, 3>& variances) {
  // This is in voxels². A pass with more would turn the finest stripes over.
  constexpr double most_in_pass = 0.5;
  for (int axis = 0; axis < 3; ++axis) {
    const double variance = variances[axis] / std::pow(image.grid.spacing_mm[axis], 2);
    const auto passes = static_cast<int>(std::ceil(variance / most_in_pass));
    for (int done = 0; done < passes; done += BLUR_REACH) {
      const double side = variance / (2 * (passes - variance));
      image = blur_along(queue, image, axis, taps_of(side, std::min(passes - done, BLUR_REACH)));
    }
  }
  return image;
}

}  // namespace mixel::ops
