#include "stages/judge/opinion.hpp"

#include <algorithm>
#include <numeric>

#include "stages/kernels.hpp"

namespace mixel::judge {
namespace {

/// The reference of the kernel `condense_classes`.
Opinion::Cell condensed(const network::Shares& shares) {
  using namespace network;
  const auto sum = [&](int first, int last) {
    return static_cast<std::uint8_t>(
        std::min(std::accumulate(&shares[first], &shares[last + 1], 0), whole_cell));
  };
  return {sum(network::csf, fourth_ventricle), sum(cortex, caudate), sum(ventral_dc, lesion),
          static_cast<std::uint8_t>(whole_cell - *std::max_element(&shares[0], &shares[class_count]))};
}

}  // namespace

Opinion::Opinion(Queue& queue, const DeviceImage& labelling) : grid_(labelling.grid), between_(grid_) {
  if (queue.is_reference()) {
    std::ranges::transform(labelling.values<network::Shares>(), std::back_inserter(cells_), condensed);
    return;
  }
  const DeviceImage cells(grid_, ScalarType::uint8, sizeof(Cell));
  const compute::Reach planes = compute::reach_of_items(CELLS_PER_BLOCK, grid_.size[0] * grid_.size[1]);
  queue.run(stages::anatomy_program(), "condense_classes",
            {compute::divided_up(grid_.voxels(), CELLS_PER_BLOCK),
             (SHARE_BYTES + sizeof(Cell)) * CELLS_PER_BLOCK, 2 * SHARE_BYTES * CELLS_PER_BLOCK},
            compute::size_of(grid_, grid_.voxels()), planes, reads(labelling, planes), writes(cells, planes));
  cells_ = queue.download<Cell>(cells);
}

Eigen::Array4f Opinion::at(const image::Point& cell) const {
  const auto shares = [this](int i) -> Eigen::Array4f {
    return Eigen::Array<std::uint8_t, 4, 1>::Map(cells_[i].data()).cast<float>();
  };
  return between_.blend(shares, cell) / network::whole_cell;
}

}  // namespace mixel::judge
