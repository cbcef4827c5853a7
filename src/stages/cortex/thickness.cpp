#include "stages/cortex/thickness.hpp"

#include <algorithm>

#include "ops/fill.hpp"
#include "stages/totals.hpp"

namespace mixel::stages {
namespace {

struct ColumnProbe {
  float solid = 0;
  /// From the nearest point of the white surface, in mm.
  Eigen::Vector3f away{-float{FARTHEST_FOOT} / UNITS_PER_MM, 0, 0};
};

/// The height is that above the nearest of the eight voxels' feet. Interpolating their own heights would
/// round off the ridge where two banks meet.
ColumnProbe probe_at(const CortexBox& box, const Cortex& cortex, const Eigen::Array3f& place) {
  ColumnProbe found;
  for (int corner = 0; corner < 8; ++corner) {
    const CortexBox::Voxel voxel =
        place.floor().cast<int>() + CortexBox::Voxel(corner & 1, corner >> 1 & 1, corner >> 2);
    const Eigen::Array3f offset = voxel.cast<float>() - place;
    found.solid +=
        (1 - offset.abs()).prod() * float(box.read<RibbonVoxel>(cortex.ribbon, voxel).solid) / WHOLE_BYTE;
    const auto foot = box.read<Foot>(cortex.feet, voxel);
    const Eigen::Vector3f away =
        -(foot.way().cast<float>() + offset * box.spacing.cast<float>()) / UNITS_PER_MM;
    if (foot.floor != 0 && away.squaredNorm() < found.away.squaredNorm()) found.away = away;
  }
  return found;
}

/// The integral of the solid share over the height. The column goes from a voxel's foot through the voxel,
/// and then bends away from the white surface, so that a bump in that does not end it.
float column_mm(const CortexBox& box, const Cortex& cortex, const CortexBox::Voxel& voxel, const Foot& foot) {
  const Eigen::Array3f voxels_per_mm = UNITS_PER_MM / box.spacing.cast<float>();
  Eigen::Array3f place = voxel.cast<float>() + foot.way().cast<float>() / box.spacing.cast<float>();
  Eigen::Vector3f up = -foot.way().cast<float>().matrix().normalized();
  float thickness = 0;
  float height = 0;
  float solid = 1;
  float darkest = 1;
  float up_to_darkest = 0;
  for (int step = 1; step <= COLUMN_STEPS && solid > 0; ++step) {
    place += up.array() * COLUMN_STEP_MM * voxels_per_mm;
    const ColumnProbe there = probe_at(box, cortex, place);
    const float along = float(step) * COLUMN_STEP_MM;
    const float climb = (along > foot.height_mm() ? there.away.norm() : along) - height;
    if (there.solid > darkest + SOLID_AGAIN) return up_to_darkest;
    if (climb < LEAST_CLIMB * COLUMN_STEP_MM)
      return thickness + std::min(solid, there.solid) * std::max(climb + COLUMN_STEP_MM, 0.0F) / 2;
    thickness += (solid + there.solid) / 2 * std::min(climb, COLUMN_STEP_MM);
    height += climb;
    solid = there.solid;
    if (solid <= darkest) {
      darkest = solid;
      up_to_darkest = thickness;
    }
    if (along > foot.height_mm()) up = (up + there.away.normalized()).normalized();
  }
  return thickness;
}

int pooled_at(const CortexBox& box, const Cortex& cortex, const DeviceImage& columns,
              const CortexBox::Voxel& voxel) {
  const auto foot = box.read<Foot>(cortex.feet, voxel);
  if (!box.read<RibbonVoxel>(cortex.ribbon, voxel).is_cortex() || foot.floor != FLOOR_WHITE) return 0;
  const float descent = std::max(1 - (LOWEST_START + HIGHEST_START) / 2 / foot.height_mm(), 0.0F);
  const CortexBox::Voxel centre =
      voxel + (foot.way().cast<float>() * descent / box.spacing.cast<float>()).round().cast<int>();
  int sum = 0;
  int count = 0;
  for (int k = 0; k < 27; ++k) {
    const int column = box.read<std::uint16_t>(columns, centre + CortexBox::cube_way(k) * box.steps);
    sum += column;
    count += int(column > 0);
  }
  return count > 0 ? sum / count : 0;
}

void pool_plainly(const CortexBox& box, const Cortex& cortex, const DeviceImage& columns,
                  const DeviceImage& words, const PooledColumns& pooled) {
  const auto maps = ops::packed_values<std::uint16_t>(pooled.maps);
  std::vector<std::uint64_t> totals(4 * REGIONS);
  box.for_each_voxel([&](std::size_t i, const CortexBox::Voxel& voxel) {
    const int thickness = pooled_at(box, cortex, columns, voxel);
    maps.strip(i / STRIP)[i % STRIP] = thickness;
    if (maps.maps() > 1) maps.strip(i / STRIP, 1)[i % STRIP] = thickness > 0 ? THICKNESS_PER_MM : 0;
    const int k = 2 * CORTEX_REGION(words.values<std::uint32_t>()[i]) +
                  box.read<RibbonVoxel>(cortex.ribbon, voxel).side();
    const int own = box.read<std::uint16_t>(columns, voxel);
    totals[k] += own;
    totals[2 * REGIONS + k] += int(own > 0);
  });
  store_totals(totals, pooled.totals);
}

}  // namespace

DeviceImage measure_columns(Queue& queue, const CortexBox& box, const Cortex& cortex) {
  DeviceImage columns = ops::zeros(queue, box.grid, ScalarType::uint16);
  if (queue.is_reference()) {
    box.for_each_voxel([&](std::size_t /*packed*/, const CortexBox::Voxel& voxel) {
      const auto foot = box.read<Foot>(cortex.feet, voxel);
      if (!box.read<RibbonVoxel>(cortex.ribbon, voxel).is_cortex() || foot.floor != FLOOR_WHITE) return;
      if (foot.height_mm() < LOWEST_START || foot.height_mm() > HIGHEST_START) return;
      columns.values<std::uint16_t>()[box.index_of(voxel)] =
          static_cast<std::uint16_t>(std::lround(column_mm(box, cortex, voxel, foot) * THICKNESS_PER_MM));
    });
    return columns;
  }
  const compute::Reach planes = box.planes_within(HIGHEST_START + COLUMN_STEPS * COLUMN_STEP_MM);
  box.run(queue, "measure_columns", 14, 150, planes, CortexBox::four(box.spacing),
          reads(cortex.ribbon, planes), reads(cortex.feet, planes), writes(columns, planes));
  return columns;
}

PooledColumns pool_columns(Queue& queue, const CortexBox& box, const Cortex& cortex,
                           const DeviceImage& columns, const DeviceImage& words, bool for_warping) {
  const int maps = for_warping ? 3 : 1;
  PooledColumns pooled{box.strips.packed(ScalarType::uint16, maps), zero_totals(4 * REGIONS)};
  if (queue.is_reference()) {
    pool_plainly(box, cortex, columns, words, pooled);
    return pooled;
  }
  const compute::Reach& own = box.strips.reach;
  const compute::Reach planes = box.planes_within(double{FARTHEST_FOOT} / UNITS_PER_MM);
  box.run(queue, "pool_columns", 18 + 2 * maps, 30, planes, CortexBox::four(box.spacing),
          CortexBox::four(box.steps, maps), reads(cortex.ribbon, planes), reads(cortex.feet, planes),
          reads(columns, planes), reads(words, own), writes(pooled.maps, own), writes(pooled.totals));
  return pooled;
}

}  // namespace mixel::stages
