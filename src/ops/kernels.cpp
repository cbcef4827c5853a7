#include "ops/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/pages.hpp"

namespace mixel::ops {

const compute::Program& program() {
  using namespace compute;
  using Image = DeviceImage;
  static const Program ops{
      .files = {"ops/parameters.h", "ops/stored.cl", "ops/fill.cl", "ops/resample.cl", "ops/shrink.cl",
                "ops/blend.cl", "ops/blur.cl", "ops/mask.cl", "ops/pack.cl"},
      .cpu_lanes = 8,
      .kernels = {kernel<Int4, int, Image>("clear"), kernel<Int4, int, Image, int, Image>("scatter"),
                  kernel<Float16, Float16, Int4, Int4, Int4, int, Image, int, Image>("resample"),
                  kernel<Int4, Int4, Float4, Float4, int, Image, int, Image>("shrink"),
                  kernel<Int4, float, int, Image, Image, Image>("blend"),
                  kernel<Int4, Float4, float, int, Image, Image>("blur"),
                  kernel<Int4, Int4, Int4, Float4, int, Image, int, Image, Image>("test_voxels"),
                  kernel<Int4, Int4, Int4, int, Image, int, Image, Image, Image>("pack"),
                  kernel<Int4, Float4, int, Image, Image>("count_values")}};
  return ops;
}

DeviceImage scan_of(const ImageView& image) {
  using enum ScalarType;
  if (image.type == uint8 || image.type == uint16 || image.type == int16 || image.type == float32)
    return compute::borrowed(image);
  const auto floats = support::allocate_array<float>(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + image.grid.voxels(), floats.get(), [](double value) {
      return static_cast<float>(std::abs(value) > std::numeric_limits<float>::max() ? value * INFINITY
                                                                                    : value);
    });
  });
  return DeviceImage(image.grid, float32, 1, floats);
}

compute::Int4 stored_size(const DeviceImage& scan) {
  using enum ScalarType;
  return compute::size_of(scan.grid, scan.type == uint8    ? STORED_UINT8
                                     : scan.type == uint16 ? STORED_UINT16
                                     : scan.type == int16  ? STORED_INT16
                                                           : STORED_FLOAT32);
}

}  // namespace mixel::ops
