#pragma once

#include <vector>

#include "mixel/image.hpp"

namespace mixel::benchmark {

struct FloatVolume {
  Grid grid;
  std::vector<float> voxels;

  ImageView view() const { return {voxels.data(), grid}; }
};

/// A skull-stripped image on cubic voxels of that size: trilinear, and 0 where the nearest voxel is 0.
FloatVolume upsample(const ImageView& image, double spacing_mm);

}  // namespace mixel::benchmark
