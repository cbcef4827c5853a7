#include "pipeline/standard_space.hpp"

#include <algorithm>

#include "pipeline/stored_map.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

using image::Point;
using Floats = std::shared_ptr<std::vector<float>>;

Floats floats_for(const Grid& grid) {
  return std::make_shared<std::vector<float>>(support::large_vector<float>(grid.voxels()));
}

VoxelMap product_of(const Floats& values, const Floats& factors) {
  return {values->size(), [=](std::size_t first, std::size_t count, float* out) {
            for (std::size_t i = first; i < first + count; ++i) *out++ = (*values)[i] * (*factors)[i];
          }};
}

/// Further bits would be noise, which no compression removes.
float to_nearest_step(float mm) {
  constexpr float rounder = 3 * (1 << 22) / STEPS_PER_MM;
  return (mm + rounder) - rounder;
}

VoxelMap shifts_to_atlas(const std::shared_ptr<const registration::Deformation>& deformation,
                         const Grid& grid, int axis) {
  const image::Affine to_world = image::voxel_to_world(grid);
  const image::Affine undisplaced = deformation->affine_to_subject().inverse() * to_world;
  const Eigen::Vector4d affine_shift = (undisplaced.matrix() - to_world.matrix()).row(axis);
  return {grid.voxels(), [=, size = grid.size](std::size_t first, std::size_t count, float* out) {
            for (std::size_t row = first / size[0]; count > 0; ++row) {
              const std::size_t from = first - row * size[0];
              const std::span part(out, std::min(count, size[0] - from));
              const std::size_t z = row / size[1];
              const image::Vector start(0, double(row % size[1]), double(z));
              deformation->displacement().shifts_along(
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
float shrinkage_at(const std::vector<Point>& places, const Grid& grid, std::size_t index) {
  constexpr float most = 50;
  Eigen::Matrix3f slopes;
  for (std::size_t a = 0, stride = 1; a < 3; stride *= grid.size[a++]) {
    const std::size_t at = index / stride % grid.size[a];
    const std::size_t behind = at > 0 ? 1 : 0;
    const std::size_t ahead = at + 1 < grid.size[a] ? 1 : 0;
    slopes.col(Eigen::Index(a)) =
        (places[index + ahead * stride] - places[index - behind * stride]).head<3>() /
        static_cast<float>(double(behind + ahead) * grid.spacing_mm[a]);
  }
  return std::clamp(slopes.determinant(), 0.0F, most);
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
  std::vector<Point> places = support::large_vector<Point>(grid.voxels());
  const image::PointMap to_world(image::voxel_to_world(grid));
  const Point step = image::point_of(image::voxel_to_world(grid).linear().col(0));
  workers.for_each(grid.size[1] * grid.size[2], [&](std::size_t row) {
    const Point first =
        to_world(image::point_of(std::array<std::size_t, 3>{0, row % grid.size[1], row / grid.size[1]}));
    deformation->to_subject({first, step}, std::span(places).subspan(row * grid.size[0], grid.size[0]));
  });
  workers.for_each(grid.size[2], [&](std::size_t z) {
    image::for_each_in_plane(grid, z, [&](std::size_t i, const image::Vector& world) {
      for (int a = 0; a < 3; ++a) (*shifts[a])[i] = places[i][a] - static_cast<float>(world[a]);
      (*shrinkage)[i] = shrinkage_at(places, grid, i);
    });
  });
  for (int a = 0; a < 3; ++a) {
    space.to_subject[a] = stored_map(shifts[a]);
    space.to_atlas[a] = shifts_to_atlas(deformation, result.grid, a);
  }

  // As ITK interpolates, so that applying the transform gives these maps.
  const image::Trilinear cells(result.grid);
  const Point end = image::point_of(result.grid.size) - 0.5F;
  std::vector<float> native = support::large_vector<float>(result.grid.voxels());
  for (const VoxelMap& fraction : result.fractions) {
    workers.for_ranges(native.size(), 1 << 18, [&](std::size_t first, std::size_t last) {
      fraction.read(first, last - first, &native[first]);
    });
    const Floats warped = floats_for(grid);
    workers.for_ranges(places.size(), 1 << 15, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last; ++i) {
        const Point voxel = to_voxel(places[i]);
        if ((voxel >= -0.5F).all() && (voxel < end).head<3>().all())
          (*warped)[i] = cells.read(native.data(), voxel);
      }
    });
    space.fractions.push_back(stored_map(warped));
    space.modulated.push_back(product_of(warped, shrinkage));
  }
  return space;
}

}  // namespace mixel::pipeline
