#include "measure/roofline/synthetic_brain.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "atlas/atlas.hpp"
#include "image/trilinear.hpp"
#include "support/workers.hpp"

namespace mixel::roofline {

SyntheticBrain synthetic_anatomy(std::size_t side) {
  const std::shared_ptr<const Atlas> unpacked = atlas::built_in();
  const Atlas& atlas = *unpacked;
  const Grid& box = atlas.tissues.grid;
  const image::Vector stretch =
      image::point_of(box.size).head<3>().cast<double>() / static_cast<double>(side);
  const Grid in_atlas = image::grid_of({side, side, side}, image::voxel_to_world(box).scale(stretch));
  // The template is larger than a usual brain.
  SyntheticBrain brain{image::grid_of(in_atlas.size, Eigen::Scaling(0.92) * image::voxel_to_world(in_atlas)),
                       std::vector<std::uint8_t>(in_atlas.voxels())};
  const image::Trilinear parts(atlas.head[0].grid);
  const image::Trilinear shades(box);
  const image::PointMap to_part(image::voxel_to_world(atlas.head[0].grid).inverse());
  const image::PointMap to_shade(image::voxel_to_world(box).inverse());
  support::parallel_for(side, 0, [&](std::size_t z) {
    std::minstd_rand random(z + 1);
    std::normal_distribution<double> noise(0, 5);
    image::for_each_in_plane(in_atlas, z, [&](std::size_t i, const image::Vector& place) {
      float inside = 0;
      parts.around(to_part(image::point_of(place)), [&](int at, float weight) {
        for (int k = 0; k < 3; ++k) inside += weight * atlas.head[k].values[at];
      });
      if (inside < 0.5F) return;
      float shade = 0;
      shades.around(to_shade(image::point_of(place)),
                    [&](int at, float weight) { shade += weight * atlas.tissues.values[at]; });
      const double value = (45 + 60 * shade) * (1 + place.z() / 800) + noise(random);
      brain.voxels[i] = static_cast<std::uint8_t>(std::clamp(value, 1.0, 255.0));
    });
  });
  return brain;
}

}  // namespace mixel::roofline
