#include "ops/shrink.hpp"

#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"

namespace mixel::ops {
namespace {

/// For each cell along an axis, its voxels with their shares of it.
std::vector<std::vector<std::pair<std::size_t, double>>> overlaps(std::size_t voxels, std::size_t cells) {
  std::vector<std::vector<std::pair<std::size_t, double>>> all(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    // In units of 1 / cells voxels, all edges are whole numbers.
    const std::size_t low = cell * voxels;
    for (std::size_t voxel = low / cells; voxel * cells < low + voxels; ++voxel) {
      const std::size_t common = std::min(low + voxels, (voxel + 1) * cells) - std::max(low, voxel * cells);
      all[cell].emplace_back(voxel, static_cast<double>(common) / static_cast<double>(voxels));
    }
  }
  return all;
}

void shrink_plainly(const ImageView& scan, const Limits& limits, double offset, double gain,
                    const DeviceImage& shrunk) {
  const auto& size = scan.grid.size;
  const auto& cells = shrunk.grid.size;
  const std::array along{overlaps(size[0], cells[0]), overlaps(size[1], cells[1]),
                         overlaps(size[2], cells[2])};
  scan.visit([&](const auto* voxels) {
    for (std::size_t i = 0; float& mean : shrunk.values<float>()) {
      double sum = 0;
      for (const auto& [z, depth] : along[2][i / cells[0] / cells[1]]) {
        for (const auto& [y, height] : along[1][i / cells[0] % cells[1]]) {
          for (const auto& [x, width] : along[0][i % cells[0]]) {
            const auto value = static_cast<float>(voxels[(z * size[1] + y) * size[0] + x]);
            sum +=
                depth * height * width *
                ((std::isnan(value) ? limits.missing : std::clamp(value, limits.low, limits.high)) - offset);
          }
        }
      }
      mean = static_cast<float>(sum * gain);
      ++i;
    }
  });
}

}  // namespace

Grid shrunk_grid(const Grid& grid, double cell_mm) {
  std::array<std::size_t, 3> cells{};
  image::Vector ratio;
  for (int a = 0; a < 3; ++a) {
    const std::size_t size = grid.size[a];
    // Rounding away from the half keeps the last digit of a spacing from deciding.
    const auto wanted =
        static_cast<std::size_t>(static_cast<double>(size) * grid.spacing_mm[a] / cell_mm + 0.61);
    cells[a] = std::clamp(wanted, std::min(2 + 2 * size / SHRUNK_AT_ONCE, size), size);
    ratio[a] = static_cast<double>(size) / static_cast<double>(cells[a]);
  }
  return image::grid_of(cells, image::voxel_to_world(grid) *
                                   Eigen::Translation3d((ratio - image::Vector::Ones()) / 2) *
                                   Eigen::Scaling(ratio));
}

DeviceImage shrink(Queue& queue, const DeviceImage& scan, double cell_mm, const Limits& limits) {
  using compute::divided_up;
  using compute::Range;
  DeviceImage shrunk(shrunk_grid(scan.grid, cell_mm));
  const float offset = limits.normalises ? limits.low : 0;
  const float gain =
      limits.normalises ? 1 / std::max(limits.high - limits.low, std::numeric_limits<float>::min()) : 1;
  if (queue.is_reference()) {
    shrink_plainly(scan.view(), limits, offset, gain, shrunk);
    return shrunk;
  }

  const auto& size = scan.grid.size;
  const auto& cells = shrunk.grid.size;
  // A stretch of cells may begin and end inside a voxel.
  const std::size_t stretch = std::min((SHRUNK_AT_ONCE - 2) * cells[0] / size[0], cells[0]);
  const std::size_t per_plane = divided_up(cells[0], stretch) * cells[1];
  const compute::Reach cell_planes = compute::reach_of_items(1, per_plane);
  const compute::Reach scan_planes = [&](Range blocks) {
    const Range own = cell_planes(blocks);
    return Range{own.first * size[2] / cells[2], divided_up(own.end * size[2], cells[2])};
  };
  const double voxels = static_cast<double>(scan.grid.voxels()) / static_cast<double>(per_plane * cells[2]);
  queue.run(program(), "shrink",
            {per_plane * cells[2], voxel_bytes(scan) * voxels + 4.0 * double(stretch), 6 * voxels},
            stored_size(scan), compute::size_of(shrunk.grid, stretch),
            compute::Float4{limits.low, limits.high, limits.missing}, compute::Float4{offset, gain},
            scan_planes, reads(scan, scan_planes), cell_planes, writes(shrunk, cell_planes));
  return shrunk;
}

}  // namespace mixel::ops
