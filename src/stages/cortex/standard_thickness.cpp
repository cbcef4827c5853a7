#include "stages/cortex/standard_thickness.hpp"

#include <algorithm>

#include "ops/rows.hpp"
#include "stages/standard_space.hpp"

namespace mixel::stages {
namespace {

void pool_in_atlas_plainly(const DeviceImage& warped, const DeviceImage& in_cortex, const compute::Int4& size,
                           const compute::Float4& taps, const DeviceImage& thickness) {
  constexpr int side = 2 * POOLING_REACH + 1;
  const Eigen::Array3i end(size[0], size[1], size[2]);
  for (int i = 0; i < end.prod(); ++i) {
    if (in_cortex.values<std::uint8_t>()[i] == 0) continue;
    const Eigen::Array3i voxel(i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
    double sum = 0;
    double weight = 0;
    for (int k = 0; k < side * side * side; ++k) {
      const Eigen::Array3i way = Eigen::Array3i(k % side, k / side % side, k / side / side) - POOLING_REACH;
      const Eigen::Array3i there = voxel + way;
      if ((there < 0).any() || (there >= end).any() || (there[0] - size[3]) * (voxel[0] - size[3]) <= 0)
        continue;
      const double tap = taps[std::abs(way[0])] * taps[std::abs(way[1])] * taps[std::abs(way[2])];
      const WarpedVoxel& other =
          warped.values<WarpedVoxel>()[(there[2] * size[1] + there[1]) * size[0] + there[0]];
      sum += tap * other.sums[0];
      weight += tap * other.sums[1];
    }
    thickness.values<float>()[i] = weight > 0 ? static_cast<float>(sum / weight) : 0;
  }
}

}  // namespace

DeviceImage atlas_cortex(const Atlas& atlas, const Grid& grid) {
  const image::PointMap to_regions(image::voxel_map(atlas.tissues.grid, atlas.region_grid));
  const image::PointMap to_grid(image::voxel_map(atlas.tissues.grid, grid));
  const auto nearest_in = [](const Grid& within, const image::Point& place) {
    const image::Point voxel = (place.max(0).min(image::point_of(within.size) - 1) + 0.5F);
    return (std::size_t(voxel[2]) * within.size[1] + std::size_t(voxel[1])) * within.size[0] +
           std::size_t(voxel[0]);
  };
  std::vector<std::uint8_t> inside(grid.voxels());
  const auto& size = atlas.tissues.grid.size;
  for (std::size_t i = 0; i < atlas.tissues.values.size(); ++i) {
    if (atlas.tissues.values[i] < DARKEST_CORTEX || atlas.tissues.values[i] > PALEST_CORTEX) continue;
    const image::Point cell =
        image::point_of(std::array{i % size[0], i / size[0] % size[1], i / size[0] / size[1]});
    if (atlas.regions.is_cortex(atlas.territory(nearest_in(atlas.region_grid, to_regions(cell)), Atlas::gm)))
      inside[nearest_in(grid, to_grid(cell))] = 1;
  }
  return compute::image_of(grid, std::move(inside));
}

DeviceImage pool_in_atlas(Queue& queue, const DeviceImage& warped, const DeviceImage& in_cortex) {
  const Grid& grid = warped.grid;
  const double midline = image::voxel_to_world(grid).inverse().translation().x();
  const compute::Int4 size = compute::size_of(grid, std::lround(midline));
  compute::Float4 taps{};
  for (int k = 0; k <= POOLING_REACH; ++k)
    taps[k] = std::exp(-0.5F * std::pow(float(k) / POOLING_DEVIATION, 2.0F));
  DeviceImage thickness(grid);
  if (queue.is_reference()) {
    pool_in_atlas_plainly(warped, in_cortex, size, taps, thickness);
    return thickness;
  }
  const compute::Reach planes = ops::planes_of_rows(grid, POOLING_REACH);
  queue.run(cortex_program(), "pool_in_atlas", ops::blocks_of_rows(grid, 21, 200), size, taps, planes,
            reads(in_cortex, planes), reads(warped, planes), writes(thickness, planes));
  return thickness;
}

}  // namespace mixel::stages
