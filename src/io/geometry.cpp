#include "mixel/io/geometry.hpp"

#include <cmath>

#include "image/affine.hpp"
#include "io/text.hpp"
#include "mixel/error.hpp"

namespace mixel::io {
namespace {

double to_thousandths(double value) { return std::round(value * 1000) / 1000 + 0.0; }

std::string triple(const image::Vector& v) {
  return text('(', to_thousandths(v[0]), ", ", to_thousandths(v[1]), ", ", to_thousandths(v[2]), ')');
}

image::Affine checked(const image::Affine& affine) {
  if (!image::is_usable(affine))
    throw InputError("bad_geometry", "the voxel axes are not finite, or span no volume");
  return affine;
}

}  // namespace

Geometry::Geometry(const Grid& grid)
    : grid_(grid), affine_(image::orientation_of(image::voxel_to_world(grid))) {
  if (grid.orientation) checked(image::affine_of(affine_));
}

Geometry::Geometry(const std::array<std::size_t, 3>& size, const Affine& affine)
    : grid_(image::grid_of(size, checked(image::affine_of(affine)))), affine_(affine) {}

std::string Geometry::describe() const {
  const image::Affine to_world = image::affine_of(affine_);
  std::string letters;
  std::string directions;
  bool oblique = false;
  for (int axis = 0; axis < 3; ++axis) {
    const image::Vector direction = to_world.linear().col(axis).normalized();
    int nearest = 0;
    direction.cwiseAbs().maxCoeff(&nearest);
    letters += (direction[nearest] > 0 ? "RAS" : "LPI")[nearest];
    directions += text(" ", triple(direction));
    oblique = oblique || std::abs(direction[nearest]) < 1 - 1e-7;
  }
  return text(by(grid_.size), " voxels of ", by(grid_.spacing_mm), " mm, axes ", letters,
              oblique ? text(" along", directions) : "", ", first voxel at ", triple(to_world.translation()));
}

}  // namespace mixel::io
