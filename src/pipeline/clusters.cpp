#include "pipeline/clusters.hpp"

#include <cstdlib>
#include <queue>
#include <utility>

namespace mixel::pipeline {

std::vector<Cluster> clusters_of(const std::vector<std::size_t>& voxels, const Grid& grid,
                                 Touching touching) {
  std::vector<bool> left(voxels.empty() ? 0 : grid.voxels());
  for (const std::size_t index : voxels) left[index] = true;
  std::vector<Cluster> clusters;
  for (const std::size_t seed : voxels) {
    if (!left[seed]) continue;
    left[seed] = false;
    Cluster& cluster = clusters.emplace_back(1, seed);
    for (std::size_t i = 0; i < cluster.size(); ++i) {
      for_each_around(cluster[i], grid, {1, 1, 1}, [&](std::size_t next, int dx, int dy, int dz) {
        if (!left[next] || (touching == Touching::by_faces && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1))
          return;
        left[next] = false;
        cluster.push_back(next);
      });
    }
  }
  return clusters;
}

std::vector<std::size_t> without_specks(const std::vector<std::size_t>& voxels, const Grid& grid,
                                        double least_mm3) {
  std::vector<std::size_t> kept;
  for (const Cluster& cluster : clusters_of(voxels, grid, Touching::by_faces)) {
    if (1000 * grid.voxel_ml() * static_cast<double>(cluster.size()) >= least_mm3)
      kept.insert(kept.end(), cluster.begin(), cluster.end());
  }
  return kept;
}

std::vector<std::size_t> grown_from(const std::vector<std::size_t>& seeds, const Grid& grid,
                                    const std::function<float(std::size_t)>& reach_mm) {
  using Way = std::pair<float, std::size_t>;
  std::priority_queue<Way, std::vector<Way>, std::greater<>> shortest;
  for (const std::size_t seed : seeds) shortest.emplace(0, seed);
  const std::array<std::size_t, 3> strides{1, grid.size[0], grid.size[0] * grid.size[1]};
  std::vector<bool> judged(seeds.empty() ? 0 : grid.voxels());
  std::vector<std::size_t> reached;
  while (!shortest.empty()) {
    const auto [way_mm, index] = shortest.top();
    shortest.pop();
    if (judged[index]) continue;
    judged[index] = true;
    if (!(reach_mm(index) > way_mm)) continue;
    reached.push_back(index);
    const std::array<int, 3> at = voxel_at(index, grid);
    for (int a = 0; a < 3; ++a) {
      const auto further_mm = static_cast<float>(way_mm + grid.spacing_mm[a]);
      if (at[a] > 0 && !judged[index - strides[a]]) shortest.emplace(further_mm, index - strides[a]);
      if (at[a] + 1 < int(grid.size[a]) && !judged[index + strides[a]])
        shortest.emplace(further_mm, index + strides[a]);
    }
  }
  return reached;
}

}  // namespace mixel::pipeline
