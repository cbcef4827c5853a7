#include "stages/cortex/feet.hpp"

#include <utility>

#include "ops/fill.hpp"

namespace mixel::stages {
namespace {

Foot foot_of(const CortexBox::Voxel& way, int floor) {
  return {std::int16_t(way[0]), std::int16_t(way[1]), std::int16_t(way[2]), std::int16_t(floor)};
}

Foot seed_at(const CortexBox& box, const DeviceImage& ribbon, const CortexBox::Voxel& voxel) {
  const auto own = box.read<RibbonVoxel>(ribbon, voxel);
  if (own.is_white()) return foot_of({0, 0, 0}, own.flags & FLOOR_BITS);
  // Along each axis, this is the inverse of the way to the surface. Together they are the normal of a plane.
  Eigen::Array3f normal = Eigen::Array3f::Zero();
  int floor = 0;
  for (int k = 0; k < 6; ++k) {
    const auto other = box.read<RibbonVoxel>(ribbon, voxel + CortexBox::face_way(k));
    if (!other.is_white()) continue;
    const float inverse =
        float(other.white - own.white) / ((0.5F * WHOLE_BYTE - float(own.white)) * float(box.spacing[k / 2]));
    if (inverse > std::abs(normal[k / 2])) normal[k / 2] = k % 2 == 0 ? -inverse : inverse;
    if (floor != FLOOR_WHITE) floor = other.flags & FLOOR_BITS;
  }
  return floor == 0 ? Foot{} : foot_of((normal / normal.square().sum()).cast<int>(), floor);
}

Foot nearest_foot(const CortexBox& box, const DeviceImage& feet, const CortexBox::Voxel& voxel,
                  const CortexBox::Voxel& stride) {
  auto best = box.read<Foot>(feet, voxel);
  for (int k = 0; k < 6; ++k) {
    const CortexBox::Voxel jump = CortexBox::face_way(k) * stride;
    const auto other = box.read<Foot>(feet, voxel + jump);
    const CortexBox::Voxel way = other.way() + jump * box.spacing;
    const int least = best.floor != 0 ? best.way().square().sum() : FARTHEST_FOOT * FARTHEST_FOOT;
    if (other.floor != 0 && way.square().sum() < least) best = foot_of(way, other.floor);
  }
  return best;
}

}  // namespace

DeviceImage seed_feet(Queue& queue, const CortexBox& box, const DeviceImage& ribbon) {
  DeviceImage feet = ops::zeros(queue, box.grid, ScalarType::int16, 4);
  if (queue.is_reference()) {
    box.for_each_voxel([&](std::size_t /*packed*/, const CortexBox::Voxel& voxel) {
      feet.values<Foot>()[box.index_of(voxel)] = seed_at(box, ribbon, voxel);
    });
    return feet;
  }
  const compute::Reach planes = box.planes_within(0);
  box.run(queue, "seed_feet", 12, 20, planes, CortexBox::four(box.spacing), reads(ribbon, planes),
          writes(feet, planes));
  return feet;
}

DeviceImage spread_feet(Queue& queue, const CortexBox& box, DeviceImage feet) {
  DeviceImage next = ops::zeros(queue, box.grid, ScalarType::int16, 4);
  // The long jumps reach far, and the short ones after them find the very nearest point.
  for (const double jump_mm : {0, 2, 4, 2, 1, 0}) {
    const CortexBox::Voxel stride =
        (jump_mm * UNITS_PER_MM / box.spacing.cast<double>()).round().cast<int>().max(1);
    if (queue.is_reference()) {
      box.for_each_voxel([&](std::size_t /*packed*/, const CortexBox::Voxel& voxel) {
        next.values<Foot>()[box.index_of(voxel)] = nearest_foot(box, feet, voxel, stride);
      });
    } else {
      const compute::Reach planes = box.planes_within(jump_mm);
      box.run(queue, "spread_feet", 16, 40, planes, CortexBox::four(box.spacing), CortexBox::four(stride),
              reads(feet, planes), writes(next, planes));
    }
    std::swap(feet, next);
  }
  return feet;
}

}  // namespace mixel::stages
