#include "registration/displacement.hpp"

#include <cmath>
#include <utility>

namespace mixel::registration {

Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm) {
  std::array<std::size_t, 3> size{};
  for (int a = 0; a < 3; ++a) size[a] = std::lround((high[a] - low[a]) / cell_mm) + 1 + 2 * REACH;
  return image::grid_of(
      size, Eigen::Translation3d(low - image::Vector::Constant(REACH * cell_mm)) * Eigen::Scaling(cell_mm));
}

Level::Level(const Grid& lattice, std::vector<Shift> shifts)
    : lattice_(lattice),
      shifts_(std::move(shifts)),
      cells_(lattice),
      origin_(image::point_of(image::voxel_to_world(lattice).translation())),
      cells_per_mm_(static_cast<float>(1 / lattice.spacing_mm[0])) {}

std::shared_ptr<const Level> still_level() {
  return std::make_shared<const Level>(Grid{{2, 2, 2}}, std::vector<Level::Shift>(8));
}

}  // namespace mixel::registration
