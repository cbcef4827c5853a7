#include "pipeline/clusters.hpp"

#include <cstdlib>

namespace mixel::pipeline {

std::vector<Cluster> clusters_of(const std::vector<std::size_t>& voxels, const Grid& grid,
                                 Touching touching) {
  std::vector<bool> left(voxels.empty() ? 0 : grid.voxels());
  for (const std::size_t index : voxels) left[index] = true;
  const std::array<int, 3> steps = touching == Touching::by_corners ? std::array{1, 1, 1} : thin_steps(grid);
  std::vector<Cluster> clusters;
  for (const std::size_t seed : voxels) {
    if (!left[seed]) continue;
    left[seed] = false;
    Cluster& cluster = clusters.emplace_back(1, seed);
    for (std::size_t i = 0; i < cluster.size(); ++i) {
      for_each_around(cluster[i], grid, steps, [&](std::size_t next, int dx, int dy, int dz) {
        if (!left[next] ||
            (touching == Touching::in_thin_steps && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1))
          return;
        left[next] = false;
        cluster.push_back(next);
      });
    }
  }
  return clusters;
}

}  // namespace mixel::pipeline
