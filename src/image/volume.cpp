#include "image/volume.hpp"

#include <algorithm>
#include <cmath>

#include "support/wide_vectors.hpp"

namespace mixel::image {
namespace {

struct Overlap {
  std::size_t voxel;
  float share;
};

/// For each cell, the voxels in it.
std::vector<std::vector<Overlap>> overlaps(std::size_t voxels, std::size_t cells) {
  std::vector<std::vector<Overlap>> all(cells);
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

template <class T>
MIXEL_WIDE_VECTORS void add_slice(const T* from, float share, Limits limits, std::vector<float>& plane) {
  float* const to = plane.data();
  for (std::size_t x = 0, width = plane.size(); x < width; ++x) {
    const auto value = static_cast<float>(from[x]);
    const float above = value < limits.low ? limits.low : value;
    const float within = above > limits.high ? limits.high : above;
    to[x] += share * (std::isnan(value) ? limits.missing : within);
  }
}

}  // namespace

Volume shrink(const ImageView& image, double cell_mm, const support::Workers& workers, const Limits& limits) {
  const auto& size = image.grid.size;
  std::array<std::size_t, 3> cells{};
  std::array<std::vector<std::vector<Overlap>>, 3> along;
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
  workers.for_each(cells[2], [&](std::size_t z) {
    std::vector<float> plane(size[0] * size[1]);
    for (const Overlap slice : along[2][z])
      image.visit([&](const auto* voxels) {
        add_slice(voxels + slice.voxel * plane.size(), slice.share, limits, plane);
      });
    std::vector<float> row(size[0]);
    float* out = &shrunk.values[z * cells[0] * cells[1]];
    for (const auto& rows : along[1]) {
      std::ranges::fill(row, 0.0F);
      for (const Overlap line : rows) {
        for (std::size_t x = 0; x < row.size(); ++x)
          row[x] += line.share * plane[line.voxel * row.size() + x];
      }
      for (const auto& columns : along[0]) {
        float sum = 0;
        for (const Overlap column : columns) sum += column.share * row[column.voxel];
        *out++ = sum;
      }
    }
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
