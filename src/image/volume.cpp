#include "image/volume.hpp"

#include <algorithm>

namespace mixel::image {

std::vector<float> floats_of(const ImageView& image) {
  return image.visit(
      [&](const auto* voxels) { return std::vector<float>(voxels, voxels + image.grid.voxels()); });
}

float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

}  // namespace mixel::image
