#include "registration/deformation.hpp"

#include <cmath>
#include <utility>

#include "support/large_vector.hpp"

namespace mixel::registration {

using image::Point;

Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm) {
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a) size[a] = std::lround((high[a] - low[a]) / cell_mm) + 1 + 2 * REACH;
  return image::grid_of(
      size, Eigen::Translation3d(low - image::Vector::Constant(REACH * cell_mm)) * Eigen::Scaling(cell_mm));
}

Deformation::Deformation(const image::Affine& affine_to_subject)
    : affine_to_subject_(affine_to_subject),
      from_subject_(affine_to_subject.inverse()),
      back_to_subject_(affine_to_subject) {}

void Deformation::refine(Work& work, const ImagePair& images, int rounds, const support::Workers& workers) {
  const Grid& grid = images.fixed.grid;
  const auto cell_mm = static_cast<float>(grid.spacing_mm[0]);
  Level level{image::Trilinear(grid), image::point_of(image::voxel_to_world(grid).translation()),
              1 / cell_mm};
  level.shifts = support::large_vector<Point>(grid.voxels());
  workers.for_each(grid.size[2], [&](std::size_t z) {
    image::for_each_in_plane(grid, z, [&](std::size_t i, const image::Vector& world) {
      const Point place = image::point_of(world);
      level.shifts[i] = (displaced(place) - place) * level.cells_per_mm;
    });
  });
  work.deform(images, rounds, level.shifts);
  levels_.push_back(std::move(level));
}

void Deformation::displace_row(const Point& first, const Point& step, std::span<Point> row) const {
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = displaced(first + step * static_cast<float>(i));
}

Eigen::Matrix3f Deformation::slopes_at(const Point& place) const {
  constexpr float step_mm = 0.75F;
  Eigen::Matrix3f slopes;
  for (int a = 0; a < 3; ++a) {
    const Point step = Eigen::Vector4f::Unit(a).array() * step_mm;
    slopes.col(a) = (displaced(place + step) - displaced(place - step)).head<3>() / (2 * step_mm);
  }
  return slopes;
}

Point Deformation::to_subject(const Point& in_atlas) const {
  constexpr int most_steps = 30;
  constexpr float close_mm = 0.005F;
  constexpr float longest_step_mm = 2;
  // Newton's method, since the plain fixed-point iteration fails where the atlas is stretched twofold.
  Point place = 2 * in_atlas - displaced(in_atlas);
  for (int step = 0; step < most_steps; ++step) {
    const Eigen::Vector3f miss = (in_atlas - displaced(place)).head<3>();
    if (miss.norm() < close_mm) break;
    Eigen::Vector3f move = slopes_at(place).inverse() * miss;
    if (!move.allFinite()) move = miss;
    // Shorter steps later on, lest it circle around a kink.
    place.head<3>() +=
        move.array() * std::min(step < most_steps / 3 ? 1.0F : 0.5F, longest_step_mm / move.norm());
  }
  return back_to_subject_(place);
}

double Deformation::expansion(const Point& in_subject) const {
  return slopes_at(from_subject_(in_subject)).determinant() / affine_to_subject_.linear().determinant();
}

}  // namespace mixel::registration
