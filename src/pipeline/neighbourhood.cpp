#include "pipeline/neighbourhood.hpp"

#include <algorithm>
#include <cmath>

#include "image/trilinear.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

float side_weight(double spacing_mm, double sigma_mm) {
  return static_cast<float>(std::exp(-std::pow(spacing_mm / sigma_mm, 2) / 2));
}

}  // namespace

image::Volume smoothed(const image::Volume& volume, double sigma_mm, const support::Workers& workers) {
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

Smoother::Smoother(const image::Volume& volume, double sigma_mm) : volume_(volume) {
  for (int a = 0; a < 3; ++a) {
    const float side = side_weight(volume.grid.spacing_mm[a], sigma_mm);
    weights_[a] = {side, 1, side};
  }
}

float Smoother::operator[](std::size_t index) const {
  float sum = 0;
  float total = 0;
  for_each_around(index, volume_.grid, {1, 1, 1}, [&](std::size_t next, int dx, int dy, int dz) {
    const float weight = weights_[0][dx + 1] * weights_[1][dy + 1] * weights_[2][dz + 1];
    sum += weight * volume_.values[next];
    total += weight;
  });
  return sum / total;
}

void divide_by_local_mean(image::Volume& volume, std::span<const std::uint8_t> typical, float overall,
                          const support::Workers& workers) {
  constexpr double coarse_mm = 12;
  constexpr double blur_mm = 10;
  constexpr int blurs = 3;
  constexpr float weight_of_overall = 1e-3F;
  std::vector<float> excess = support::large_vector<float>(typical.size());
  workers.for_ranges(excess.size(), 1 << 16, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) excess[i] = typical[i] != 0 ? volume.values[i] - overall : 0;
  });
  image::Volume means = image::shrink({excess.data(), volume.grid}, coarse_mm, workers);
  image::Volume shares = image::shrink({typical.data(), volume.grid}, coarse_mm, workers);
  for (int k = 0; k < blurs; ++k) {
    means = smoothed(means, blur_mm, workers);
    shares = smoothed(shares, blur_mm, workers);
  }
  for (std::size_t i = 0; i < means.values.size(); ++i)
    means.values[i] = overall + means.values[i] / (shares.values[i] + weight_of_overall);

  const image::Trilinear between(means.grid);
  const image::PointMap to_coarse(image::voxel_to_world(means.grid).inverse() *
                                  image::voxel_to_world(volume.grid));
  const auto& size = volume.grid.size;
  workers.for_each(size[2], [&](std::size_t z) {
    float* value = &volume.values[z * size[0] * size[1]];
    for (std::size_t y = 0; y < size[1]; ++y) {
      for (std::size_t x = 0; x < size[0]; ++x, ++value) {
        const image::Point voxel(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0);
        if (*value != 0) *value /= between.read(means.values.data(), to_coarse(voxel));
      }
    }
  });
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
