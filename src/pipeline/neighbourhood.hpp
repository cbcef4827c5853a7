#pragma once

#include <Eigen/Core>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "image/volume.hpp"
#include "pipeline/clusters.hpp"

namespace mixel::pipeline {

/// Under a Gaussian that is cut off beyond the next voxel, so that thick slices stay apart.
image::Volume smoothed(const image::Volume& volume, double sigma_mm, const support::Workers& workers);

/// The same at single voxels, for when few are needed.
class Smoother {
 public:
  Smoother(const image::Volume& volume, double sigma_mm);

  float operator[](std::size_t index) const;

 private:
  const image::Volume& volume_;
  /// For each axis, the weights of the voxel and its two neighbours.
  std::array<std::array<float, 3>, 3> weights_{};
};

/// Divides by the mean, within about 15 mm, of the voxels that are 1 in `typical`. Far from any, that is
/// `overall`.
void divide_by_local_mean(image::Volume& volume, std::span<const std::uint8_t> typical, float overall,
                          const support::Workers& workers);

/// 26 directions from a voxel, each as far as a radius but at least to the next voxel.
class Shell {
 public:
  static constexpr int directions = 26;
  /// In reverse they are the opposite directions.
  using Values = Eigen::Array<float, directions, 1>;

  Shell(const Grid& grid, double radius_mm);

  /// Beyond the grid, its faces go on.
  template <class Voxels>
  Values read(const Voxels& voxels, std::size_t centre) const {
    const Eigen::Array3i at(voxel_at(centre, grid_).data());
    const bool inside = (at >= reach_ && at + reach_ <= last_).all();
    Values values;
    for (int k = 0; k < directions; ++k)
      values[k] = voxels[inside ? centre + offsets_[k] : offset_of((at + steps_[k]).max(0).min(last_))];
    return values;
  }

 private:
  std::ptrdiff_t offset_of(const Eigen::Array3i& step) const {
    return (std::ptrdiff_t{step[2]} * (last_[1] + 1) + step[1]) * (last_[0] + 1) + step[0];
  }

  Grid grid_;
  Eigen::Array3i last_;
  Eigen::Array3i reach_ = Eigen::Array3i::Zero();
  std::array<Eigen::Array3i, directions> steps_;
  std::array<std::ptrdiff_t, directions> offsets_{};
};

}  // namespace mixel::pipeline
