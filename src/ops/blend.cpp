#include "ops/blend.hpp"

#include <algorithm>
#include <cmath>

#include "ops/kernels.hpp"

namespace mixel::ops {
namespace {

DeviceImage blend(Queue& queue, const DeviceImage& first, const DeviceImage& second, float share, Gaps gaps) {
  DeviceImage blended(first.grid);
  if (queue.is_reference()) {
    std::ranges::transform(first.values<float>(), second.values<float>(), blended.values<float>().begin(),
                           [=](float a, float b) {
                             const float mean = a * (1 - share) + b * share;
                             return gaps == Gaps::filled && std::isnan(mean) ? std::fmax(a, b) : mean;
                           });
    return blended;
  }
  const std::size_t voxels = first.grid.voxels();
  const std::size_t plane = voxels / first.planes();
  const compute::Reach planes = compute::reach_of_items(WORDS_PER_BLOCK, plane);
  queue.run(program(), "blend",
            {compute::divided_up(voxels, WORDS_PER_BLOCK), 12 * WORDS_PER_BLOCK, 3 * WORDS_PER_BLOCK},
            compute::Int4{int(voxels), int(plane), int(gaps == Gaps::filled)}, share, planes,
            reads(first, planes), reads(second, planes), writes(blended, planes));
  return blended;
}

}  // namespace

DeviceImage mean_of(Queue& queue, const std::vector<DeviceImage>& images, Gaps gaps) {
  DeviceImage mean = images.at(0);
  for (std::size_t k = 1; k < images.size(); ++k)
    mean = blend(queue, mean, images[k], 1 / static_cast<float>(k + 1), gaps);
  return mean;
}

}  // namespace mixel::ops
