#include "roofline/synthetic_brain.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "atlas/atlas.hpp"
#include "image/trilinear.hpp"
#include "support/workers.hpp"

namespace mixel::roofline {

SyntheticBrain synthetic_brain(std::size_t side) {
  const double spacing_mm = 160.0 / static_cast<double>(side);
  SyntheticBrain brain{{{side, side, side}, {spacing_mm, spacing_mm, spacing_mm}}, {}};
  brain.voxels.resize(brain.grid.voxels());

  std::vector<double> place(side);
  std::vector<double> fold(side);
  for (std::size_t i = 0; i < side; ++i) {
    place[i] = (2 * static_cast<double>(i) + 1) / static_cast<double>(side) - 1;
    fold[i] = std::sin(15 * place[i]);
  }
  const auto edge = [](double depth) { return std::clamp(0.5 + 40 * depth, 0.0, 1.0); };
  support::parallel_for(side, 0, [&](std::size_t z) {
    std::minstd_rand random(z + 1);
    std::normal_distribution<double> noise(0, 5);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) {
        const double radius = std::sqrt(place[x] * place[x] + place[y] * place[y] + place[z] * place[z]);
        if (radius > 0.98) continue;
        const double folded = radius + 0.12 * fold[x] * fold[y] * fold[z];
        const double tissue = 45 + 70 * edge(0.92 - folded) + 50 * edge(0.72 - folded);
        const double value = tissue * (1 + 0.1 * place[z]) + noise(random);
        brain.voxels[(z * side + y) * side + x] = static_cast<std::uint8_t>(std::clamp(value, 1.0, 255.0));
      }
    }
  });
  return brain;
}

SyntheticBrain synthetic_anatomy(std::size_t side) {
  const Atlas& atlas = *atlas::built_in();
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
