#include "stages/standard_space.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "ops/rows.hpp"
#include "stages/cortex/standard_thickness.hpp"
#include "support/pages.hpp"

namespace mixel::stages {
namespace {

using image::Point;
using Shift = std::array<float, 3>;

/// ITK moves nothing that lies outside a displacement field, so the grid covers the MNI's whole templates.
/// The widest of them, 2009a, reaches from (-98, -134, -72) to (98, 98, 116) mm, and 2009c goes down to -78
/// mm.
Grid standard_grid() {
  return image::grid_of({133, 157, 131}, Eigen::Translation3d(-99, -135, -78) * Eigen::Scaling(1.5));
}

/// Further bits would be noise, which no compression removes.
float to_nearest_step(float mm) {
  constexpr float rounder = 3 * (1 << 22) / STEPS_PER_MM;
  return (mm + rounder) - rounder;
}

VoxelMap shifts_to_atlas(const image::Affine& to_subject, const registration::HostDisplacement& displacement,
                         const Grid& grid, int axis) {
  const image::Affine to_world = image::voxel_to_world(grid);
  const image::Affine undisplaced = to_subject.inverse() * to_world;
  const Eigen::Vector4d affine_shift = (undisplaced.matrix() - to_world.matrix()).row(axis);
  return {grid.voxels(), [=, size = grid.size](std::size_t first, std::size_t count, float* out) {
            for (std::size_t row = first / size[0]; count > 0; ++row) {
              const std::size_t from = first - row * size[0];
              const std::span part(out, std::min(count, size[0] - from));
              const std::size_t z = row / size[1];
              const image::Vector start(0, double(row % size[1]), double(z));
              displacement.shifts_along(
                  {image::point_of(undisplaced * start), image::point_of(undisplaced.linear().col(0))},
                  int(from), axis, part);
              const auto at_start = static_cast<float>(affine_shift.dot(start.homogeneous()));
              const auto slope = static_cast<float>(affine_shift.x());
              for (int i = 0; i < int(part.size()); ++i)
                part[i] = to_nearest_step(part[i] + at_start + slope * float(int(from) + i));
              first += part.size();
              count -= part.size();
              out += part.size();
            }
          }};
}

/// The subject's volume for each of the atlas's, from where the neighbours of a voxel lie in the subject.
float shrinkage_at(std::span<const Shift> shifts, const Grid& grid, std::size_t index) {
  Eigen::Matrix3f slopes = Eigen::Matrix3f::Identity();
  for (std::size_t a = 0, stride = 1; a < 3; stride *= grid.size[a++]) {
    const std::size_t at = index / stride % grid.size[a];
    const std::size_t behind = at > 0 ? 1 : 0;
    const std::size_t ahead = at + 1 < grid.size[a] ? 1 : 0;
    const Point rise =
        image::point_of(shifts[index + ahead * stride]) - image::point_of(shifts[index - behind * stride]);
    slopes.col(Eigen::Index(a)) +=
        rise.head<3>().matrix() / static_cast<float>(double(behind + ahead) * grid.spacing_mm[a]);
  }
  return std::clamp(slopes.determinant(), 0.0F, MOST_SHRINKAGE);
}

/// The fractions are interpolated as ITK does, so that applying the transform gives these maps.
void warp_plainly(const model::Layout& layout, const DeviceImage& fractions, const DeviceImage& shifts,
                  const DeviceImage& warped) {
  const auto shares = ops::packed_values<std::uint16_t>(fractions);
  const image::Affine to_voxel = image::voxel_to_world(layout.grid).inverse();
  const image::Trilinear between(layout.grid);
  const Point end = image::point_of(layout.grid.size) - 0.5F;
  const compute::Int4 size = compute::size_of(layout.grid);
  image::for_each_voxel(shifts.grid, [&](std::size_t i, const image::Vector& world) {
    WarpedVoxel& out = warped.values<WarpedVoxel>()[i];
    out.shrinkage = shrinkage_at(shifts.values<Shift>(), shifts.grid, i);
    const Point voxel = image::point_of(
        to_voxel * (world + image::point_of(shifts.values<Shift>()[i]).head<3>().matrix().cast<double>()));
    if (!((voxel >= -0.5F).all() && (voxel < end).head<3>().all())) return;
    between.around(voxel, [&](int index, float weight) {
      const std::int32_t strip =
          layout.strip_of(index % size[0], index / size[0] % size[1], index / size[0] / size[1]);
      for (int k = 0; k < 3 && strip != model::Layout::no_strip; ++k)
        out.sums[k] += shares.strip(strip, k)[index % size[0] % STRIP] *
                       static_cast<std::uint32_t>(std::max(weight, 0.0F) * WHOLE_CORNER);
    });
  });
}

/// Downloads an image. Its maps are each `value` of a voxel.
template <class Voxel>
auto maps_of(Queue& queue, const DeviceImage& image) {
  const std::shared_ptr<Voxel[]> voxels = support::allocate_array<Voxel>(image.grid.voxels());
  support::touch(std::as_writable_bytes(std::span(voxels.get(), image.grid.voxels())), queue.workers());
  queue.download(image, voxels.get(), {0, image.planes()});
  return [voxels, size = image.grid.voxels()](auto value) {
    return VoxelMap(size, [voxels, value](std::size_t first, std::size_t count, float* out) {
      std::transform(voxels.get() + first, voxels.get() + first + count, out, value);
    });
  };
}

}  // namespace

DeviceImage shifts_to_subject(Queue& queue, const registration::Deformation& deformation, const Grid& grid) {
  const auto& [to_subject, displacement] = deformation;
  DeviceImage shifts(grid, ScalarType::float32, 3);
  if (queue.is_reference()) {
    const registration::HostDisplacement on_host(displacement);
    const image::PointMap back(to_subject);
    image::for_each_voxel(grid, [&](std::size_t i, const image::Vector& world) {
      const Point shift = back(on_host.source_of(image::point_of(world))) - image::point_of(world);
      shifts.values<Shift>()[i] = {shift[0], shift[1], shift[2]};
    });
    return shifts;
  }
  const compute::Reach planes = ops::planes_of_rows(grid);
  queue.run(standard_space_program(), "invert_displacement", ops::blocks_of_rows(grid, 16, 500),
            compute::size_of(grid), compute::rows_of(image::voxel_to_world(grid)),
            compute::rows_of(to_subject), displacement.whole, displacement.finest(), displacement.lattices(),
            planes, writes(shifts, planes));
  return shifts;
}

DeviceImage warp_fractions(Queue& queue, const ops::Strips& strips, const DeviceImage& fractions,
                           const DeviceImage& shifts) {
  const model::Layout& layout = *strips.layout;
  const Grid& grid = shifts.grid;
  DeviceImage warped(grid, ScalarType::uint32, 4);
  if (queue.is_reference()) {
    warp_plainly(layout, fractions, shifts, warped);
    return warped;
  }
  const compute::Reach planes = ops::planes_of_rows(grid, 1);
  std::size_t done = 0;
  for (const compute::Range slab : queue.slabs_of(fractions, strips.lookup.bytes())) {
    const compute::Reach of_slab = [slab](compute::Range /*blocks*/) { return slab; };
    queue.run(standard_space_program(), "warp_fractions", ops::blocks_of_rows(grid, 36, 150),
              compute::size_of(grid), compute::rows_of(image::voxel_to_world(grid)),
              compute::rows_of(image::voxel_to_world(layout.grid).inverse()), compute::size_of(layout.grid),
              compute::Int4{layout.left, layout.axes[1].first, layout.axes[2].first},
              compute::size_of(strips.lookup.grid), compute::Int4{int(done), int(slab.end)}, strips.lookup,
              of_slab, reads(fractions, of_slab), planes, reads(shifts, planes), writes(warped, planes));
    done = slab.end;
  }
  return warped;
}

StandardSpace standard_space(Queue& queue, const Atlas& atlas, const registration::Deformation& deformation,
                             const engine::Fitted& fitted, const DeviceImage& thickness) {
  StandardSpace space{atlas.space, standard_grid()};
  const DeviceImage shifts = shifts_to_subject(queue, deformation, space.grid);
  const auto of_warped =
      maps_of<WarpedVoxel>(queue, warp_fractions(queue, fitted.brain.strips, fitted.maps.fractions, shifts));
  if (thickness) {
    const DeviceImage warped = warp_fractions(queue, fitted.brain.strips, thickness, shifts);
    space.thickness =
        maps_of<float>(queue, pool_in_atlas(queue, warped, atlas_cortex(atlas, space.grid)))(std::identity());
  }
  const auto of_shifts = maps_of<Shift>(queue, shifts);
  const registration::HostDisplacement displacement(queue, deformation.displacement);
  for (int k = 0; k < 3; ++k) {
    space.to_subject[k] = of_shifts([k](const Shift& shift) { return shift[k]; });
    space.to_atlas[k] =
        shifts_to_atlas(deformation.affine_to_subject, displacement, fitted.brain.layout->grid, k);
    space.fractions.push_back(of_warped([k](const WarpedVoxel& voxel) { return voxel.fraction(k); }));
    space.modulated.push_back(
        of_warped([k](const WarpedVoxel& voxel) { return voxel.fraction(k) * voxel.shrinkage; }));
  }
  return space;
}

}  // namespace mixel::stages
