#include "pipeline/neighbourhood.hpp"

#include <algorithm>
#include <cmath>

#include "support/large_vector.hpp"

namespace mixel::pipeline {

image::Volume smoothed(const image::Volume& volume, double sigma_mm, const support::Workers& workers) {
  const auto& size = volume.grid.size;
  const auto width = static_cast<Eigen::Index>(size[0]);
  const auto height = static_cast<Eigen::Index>(size[1]);
  const auto blend = [&](int axis, const auto& before, const auto& here, const auto& after) {
    const auto side = static_cast<float>(std::exp(-std::pow(volume.grid.spacing_mm[axis] / sigma_mm, 2) / 2));
    return (here + side * (before + after)) * (1 / (1 + 2 * side));
  };
  const auto plane = [&](std::size_t z) {
    return Eigen::Map<const Eigen::ArrayXXf>(&volume.values[z * size[0] * size[1]], width, height);
  };
  image::Volume result{volume.grid, support::large_vector<float>(volume.values.size())};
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

Shell::Shell(const Grid& grid, double radius_mm)
    : grid_(grid), last_(int(grid.size[0]) - 1, int(grid.size[1]) - 1, int(grid.size[2]) - 1) {
  // A little over, so that the last digit of a spacing does not decide a half.
  const Eigen::Array3d radii = (1.001 * radius_mm / Eigen::Array3d(grid.spacing_mm.data())).max(1);
  for (int k = 0; k < directions; ++k) {
    const int cell = k < directions / 2 ? k : k + 1;
    const Eigen::Array3i way(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1);
    steps_[k] = (way.cast<double>().matrix().normalized().array() * radii).round().cast<int>();
    offsets_[k] = offset_of(steps_[k]);
    reach_ = reach_.max(steps_[k]);
  }
}

}  // namespace mixel::pipeline
