#include "mixel/io/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "io/affine.hpp"
#include "io/text.hpp"
#include "mixel/error.hpp"

namespace mixel::io {
namespace {

double to_thousandths(double value) { return std::round(value * 1000) / 1000 + 0.0; }

std::string triple(const Vector& v) {
  return text('(', to_thousandths(v[0]), ", ", to_thousandths(v[1]), ", ", to_thousandths(v[2]), ')');
}

}  // namespace

Geometry::Geometry(const Grid& grid) : grid_(grid) {
  for (std::size_t axis = 0; axis < 3; ++axis) affine_[axis][axis] = grid.spacing_mm[axis];
}

Geometry::Geometry(const std::array<std::size_t, 3>& size, const Affine& affine) : affine_(affine) {
  if (!is_usable(affine)) throw InputError("the voxel axes are not finite, or span no volume");
  grid_ = {size, spacing_of(affine)};
}

std::string Geometry::describe() const {
  std::string letters;
  std::string directions;
  bool oblique = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Vector direction = column(affine_, axis) * (1 / length(column(affine_, axis)));
    const auto nearest =
        std::ranges::max_element(direction, {}, [](double v) { return std::abs(v); }) - direction.begin();
    letters += (direction[nearest] > 0 ? "RAS" : "LPI")[nearest];
    directions += text(" ", triple(direction));
    oblique = oblique || std::abs(direction[nearest]) < 1 - 1e-7;
  }
  return text(by(grid_.size), " voxels of ", by(grid_.spacing_mm), " mm, axes ", letters,
              oblique ? text(" along", directions) : "", ", first voxel at ", triple(column(affine_, 3)));
}

}  // namespace mixel::io
