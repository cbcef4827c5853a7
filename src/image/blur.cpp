#include "image/blur.hpp"

#include <algorithm>
#include <cmath>

#include "support/large_vector.hpp"

namespace mixel::image {
namespace {

float side_weight(double spacing_mm, double sigma_mm) {
  return static_cast<float>(std::exp(-std::pow(spacing_mm / sigma_mm, 2) / 2));
}

Volume blurred_once(const Volume& volume, double sigma_mm, const support::Workers& workers) {
  const auto& size = volume.grid.size;
  const auto width = static_cast<Eigen::Index>(size[0]);
  const auto height = static_cast<Eigen::Index>(size[1]);
  const auto blend = [&](int axis, const auto& before, const auto& here, const auto& after) {
    const float side = side_weight(volume.grid.spacing_mm[axis], sigma_mm);
    return (here + side * (before + after)) * (1 / (1 + 2 * side));
  };
  const auto plane = [&](std::size_t z) {
    return Eigen::Map<const Eigen::ArrayXXf>(&volume.values[z * size[0] * size[1]], width, height);
  };
  Volume result{volume.grid, support::large_vector<float>(volume.values.size())};
  workers.for_each(size[2], [&](std::size_t z) {
    const Eigen::ArrayXXf across =
        blend(2, plane(z > 0 ? z - 1 : 0), plane(z), plane(std::min(z + 1, size[2] - 1)));
    Eigen::Map<Eigen::ArrayXXf> out(&result.values[z * size[0] * size[1]], width, height);
    Eigen::ArrayXf row(width + 2);
    for (Eigen::Index y = 0; y < height; ++y) {
      row.segment(1, width) =
          blend(1, across.col(y > 0 ? y - 1 : 0), across.col(y), across.col(std::min(y + 1, height - 1)));
      row[0] = row[1];
      row[width + 1] = row[width];
      out.col(y) = blend(0, row.head(width), row.segment(1, width), row.tail(width));
    }
  });
  return result;
}

}  // namespace

Volume blurred(const Volume& volume, double sigma_mm, int passes, const support::Workers& workers) {
  Volume result = blurred_once(volume, sigma_mm, workers);
  for (int pass = 1; pass < passes; ++pass) result = blurred_once(result, sigma_mm, workers);
  return result;
}

}  // namespace mixel::image
