#include "image/volume.hpp"

#include <algorithm>
#include <cmath>

#include "image/separable.hpp"

namespace mixel::image {
namespace {

/// For each cell, the voxels in it.
Taps overlaps(std::size_t voxels, std::size_t cells) {
  Taps all(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    // In units of 1 / cells voxels, all edges are whole numbers.
    const std::size_t low = cell * voxels;
    for (std::size_t voxel = low / cells; voxel * cells < low + voxels; ++voxel) {
      const std::size_t common = std::min(low + voxels, (voxel + 1) * cells) - std::max(low, voxel * cells);
      all[cell].push_back({voxel, static_cast<float>(common) / static_cast<float>(voxels)});
    }
  }
  return all;
}

}  // namespace

Volume shrink(const ImageView& image, double cell_mm, const support::Workers& workers, const Limits& limits) {
  const auto& size = image.grid.size;
  std::array<std::size_t, 3> cells{};
  std::array<Taps, 3> along;
  Vector ratio;
  for (int a = 0; a < 3; ++a) {
    // Rounding away from the half keeps the last digit of a spacing from deciding.
    const auto wanted =
        static_cast<std::size_t>(static_cast<double>(size[a]) * image.grid.spacing_mm[a] / cell_mm + 0.61);
    cells[a] = std::clamp<std::size_t>(wanted, std::min<std::size_t>(2, size[a]), size[a]);
    along[a] = overlaps(size[a], cells[a]);
    ratio[a] = static_cast<double>(size[a]) / static_cast<double>(cells[a]);
  }
  const Affine cell_to_voxel = Eigen::Translation3d((ratio - Vector::Ones()) / 2) * Eigen::Scaling(ratio);
  Volume shrunk{grid_of(cells, voxel_to_world(image.grid) * cell_to_voxel)};
  shrunk.values.resize(shrunk.grid.voxels());
  const RowFilter along_x(along[0]);
  image.visit([&](const auto* voxels) {
    const auto input = [voxels, limits](std::size_t i) {
      const auto value = static_cast<float>(voxels[i]);
      const float above = value < limits.low ? limits.low : value;
      const float within = above > limits.high ? limits.high : above;
      return std::isnan(value) ? limits.missing : within;
    };
    workers.for_each(cells[2], [&](std::size_t z) {
      resample_rows(input, size, along, z, [&](std::size_t y, const std::vector<float>& row) {
        along_x.apply(row.data(), &shrunk.values[(z * cells[1] + y) * cells[0]]);
      });
    });
  });
  return shrunk;
}

float quantile(std::vector<float> values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

}  // namespace mixel::image
