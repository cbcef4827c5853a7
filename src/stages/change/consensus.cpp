#include "stages/change/consensus.hpp"

#include <algorithm>
#include <cmath>

#include "stages/kernels.hpp"

namespace mixel::stages {
namespace {

compute::Blocks over_cells(const Grid& grid, double bytes, double flops) {
  return {compute::divided_up(grid.voxels(), CELLS_PER_BLOCK), bytes * CELLS_PER_BLOCK,
          flops * CELLS_PER_BLOCK};
}

void share_plainly(const std::vector<DeviceImage>& labellings, const DeviceImage& own,
                   const DeviceImage& shared) {
  const auto visits = static_cast<int>(labellings.size());
  const int inverse = (65536 + visits - 1) / visits;
  for (std::size_t i = 0; const network::Shares& shares : own.values<network::Shares>()) {
    std::array<int, SHARE_BYTES> away{};
    int apart = 0;
    for (int k = 0; k < SHARE_BYTES; ++k) {
      for (const DeviceImage& other : labellings)
        away[k] += other.values<network::Shares>()[i][k] - shares[k];
      apart += std::abs(away[k]);
    }
    const int from_others = apart / (2 * (visits - 1));
    const int weight = std::clamp((OWN_FROM - from_others) * 128 / (OWN_FROM - SHARED_UP_TO), 0, 128);
    for (int k = 0; k < SHARE_BYTES; ++k)
      shared.values<network::Shares>()[i][k] =
          ((shares[k] << 21) + away[k] * inverse / 4 * weight + (1 << 20)) >> 21;
    ++i;
  }
}

}  // namespace

std::vector<DeviceImage> shared_labellings(Queue& queue, const std::vector<DeviceImage>& labellings) {
  const Grid& grid = labellings.at(0).grid;
  const auto cells = static_cast<int>(grid.voxels());
  const DeviceImage sums(grid, ScalarType::uint16, SHARE_BYTES);
  for (std::size_t k = 0; k < labellings.size() && !queue.is_reference(); ++k) {
    queue.run(visits_program(), "add_labelling", over_cells(grid, 5 * SHARE_BYTES, SHARE_BYTES), cells,
              int(k == 0), labellings[k], writes(sums));
  }
  std::vector<DeviceImage> shared;
  for (const DeviceImage& own : labellings) {
    const DeviceImage& image = shared.emplace_back(own.grid, own.type, own.channels);
    if (queue.is_reference()) {
      share_plainly(labellings, own, image);
    } else {
      queue.run(visits_program(), "approach_consensus", over_cells(grid, 4 * SHARE_BYTES, 10 * SHARE_BYTES),
                cells, int(labellings.size()), own, sums, writes(image));
    }
  }
  return shared;
}

DeviceImage surface_density(Queue& queue, const DeviceImage& tissue, const DeviceImage& cortex) {
  DeviceImage density(tissue.grid);
  if (queue.is_reference()) {
    std::ranges::transform(tissue.values<float>(), cortex.values<float>(), density.values<float>().begin(),
                           [](float value, float near_cortex) {
                             const float share = std::clamp(value, 0.0F, 1.0F);
                             return share * (1 - share) * near_cortex;
                           });
  } else {
    queue.run(visits_program(), "find_surface", over_cells(density.grid, 12, 5), int(density.grid.voxels()),
              tissue, cortex, writes(density));
  }
  return density;
}

}  // namespace mixel::stages
