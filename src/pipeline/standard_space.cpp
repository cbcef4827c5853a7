#include "pipeline/standard_space.hpp"

#include <algorithm>

namespace mixel::pipeline {
namespace {

using image::Point;
using Floats = std::shared_ptr<std::vector<float>>;

Floats floats_for(const Grid& grid) { return std::make_shared<std::vector<float>>(grid.voxels()); }

VoxelMap map_over(const Floats& values, const Floats& factors = nullptr) {
  return {values->size(), [=](std::size_t first, std::size_t count, float* out) {
            for (std::size_t i = first; i < first + count; ++i)
              *out++ = (*values)[i] * (factors ? (*factors)[i] : 1);
          }};
}

VoxelMap shifts_to_atlas(const std::shared_ptr<const registration::Deformation>& deformation,
                         const Grid& grid, int axis) {
  const image::PointMap to_world(image::voxel_to_world(grid));
  return {grid.voxels(), [=, size = grid.size](std::size_t first, std::size_t count, float* out) {
            for (std::size_t i = first; i < first + count; ++i) {
              const Point place = to_world(
                  image::point_of(std::array{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}));
              *out++ = (deformation->to_atlas(place) - place)[axis];
            }
          }};
}

}  // namespace

StandardSpace standard_space(const Atlas& atlas,
                             const std::shared_ptr<const registration::Deformation>& deformation,
                             const Result& result, const support::Workers& workers) {
  StandardSpace space{atlas.space, atlas.tissues.grid};
  const Grid& grid = space.grid;
  const image::PointMap to_voxel(image::voxel_to_world(result.grid).inverse());
  const std::array shifts{floats_for(grid), floats_for(grid), floats_for(grid)};
  const Floats shrinkage = floats_for(grid);
  std::vector<Point> voxels(grid.voxels());
  workers.for_each(grid.size[2], [&](std::size_t z) {
    image::for_each_in_plane(grid, z, [&](std::size_t i, const image::Vector& world) {
      const Point place = image::point_of(world);
      const Point in_subject = deformation->to_subject(place);
      for (int a = 0; a < 3; ++a) (*shifts[a])[i] = in_subject[a] - place[a];
      (*shrinkage)[i] = static_cast<float>(1 / std::max(deformation->expansion(in_subject), 0.02));
      voxels[i] = to_voxel(in_subject);
    });
  });
  for (int a = 0; a < 3; ++a) {
    space.to_subject[a] = map_over(shifts[a]);
    space.to_atlas[a] = shifts_to_atlas(deformation, result.grid, a);
  }

  // As ITK interpolates, so that applying the transform gives these maps.
  const image::Trilinear cells(result.grid);
  const Point end = image::point_of(result.grid.size) - 0.5F;
  for (const VoxelMap& fraction : result.fractions) {
    const std::vector<float> native = fraction.to_vector();
    const Floats warped = floats_for(grid);
    workers.for_ranges(voxels.size(), 1 << 15, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        if ((voxels[i] >= -0.5F).all() && (voxels[i] < end).head<3>().all())
          (*warped)[i] = cells.read(native.data(), voxels[i]);
      }
    });
    space.fractions.push_back(map_over(warped));
    space.modulated.push_back(map_over(warped, shrinkage));
  }
  return space;
}

}  // namespace mixel::pipeline
