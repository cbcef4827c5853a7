#include "stages/judge/local_means.hpp"

#include <algorithm>

namespace mixel::judge {
namespace {

constexpr float local_cell_mm = 12;
constexpr int cells_in_cube = 3;
constexpr int cells_along = 20;

}  // namespace

LocalMeans::LocalMeans() : cells_(std::size_t{cells_along} * cells_along * cells_along) {}

void LocalMeans::add(const image::Point& place, float value) {
  const Eigen::Array4i cell =
      (place / local_cell_mm + 0.5F * cells_along).max(0).min(cells_along - 1).cast<int>();
  Sums& sums = cells_[(cell[2] * cells_along + cell[1]) * cells_along + cell[0]];
  sums.moments += std::max(value, 0.0F) * Eigen::Array4f(place[0], place[1], place[2], 1);
  sums.values += value;
  ++sums.count;
}

Measure LocalMeans::highest() const {
  // The cells at the faces are empty, so nothing wraps around a row.
  std::vector<Sums> cubes = cells_;
  for (const std::size_t stride : {1, cells_along, cells_along * cells_along}) {
    for (std::size_t i = 0; i + cells_in_cube * stride < cubes.size(); ++i) {
      for (int k = 1; k < cells_in_cube; ++k) {
        const Sums& next = cubes[i + k * stride];
        cubes[i] = {cubes[i].moments + next.moments, cubes[i].values + next.values,
                    cubes[i].count + next.count};
      }
    }
  }
  const float half_full = std::max<float>(std::ranges::max(cubes, {}, &Sums::count).count / 2, fewest);
  const auto mean_of = [&](const Sums& cube) { return cube.values / std::max(cube.count, half_full); };
  const Sums best = std::ranges::max(cubes, {}, mean_of);
  if (best.moments[3] == 0) return {0};
  return {mean_of(best), image::point_of(best.moments / best.moments[3])};
}

}  // namespace mixel::judge
