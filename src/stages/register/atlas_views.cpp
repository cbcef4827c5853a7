#include "stages/register/atlas_views.hpp"

#include <algorithm>

#include "ops/resample.hpp"
#include "ops/shrink.hpp"
#include "stages/cortex/ribbon.hpp"
#include "stages/name/region_vote.hpp"

namespace mixel::stages {

DeviceImage shrunk_for(Queue& queue, const Grid& lattice, const DeviceImage& map) {
  const bool is_much_finer = lattice.spacing_mm[0] > 1.6 * std::ranges::min(map.grid.spacing_mm);
  return is_much_finer ? ops::shrink(queue, map, 0.8 * lattice.spacing_mm[0]) : map;
}

AtlasViews::AtlasViews(Queue& queue, std::shared_ptr<const Atlas> viewed)
    : atlas(std::move(viewed)),
      tissues(atlas->tissues.grid, ScalarType::float32, 1, {atlas, atlas->tissues.values.data()}),
      priors(atlas->tissues.grid, ScalarType::uint8, BYTE_MAPS, atlas->priors),
      territories(atlas->region_grid, ScalarType::uint8, 3, atlas->territories),
      vote(compute::table_of(std::vector{vote_for(*atlas)})),
      roles(compute::table_of(roles_of(vote.values<shared::Vote>()[0]))) {
  const auto on = [&](const Grid& lattice) {
    return ops::resample(queue, shrunk_for(queue, lattice, tissues), lattice);
  };
  const image::Vector low(-78, -114, -72);
  const image::Vector high(78, 84, 90);
  tissues_at_6_mm = on(registration::lattice(low, high, 6));
  tissues_at_3_mm = on(registration::lattice(low, high, 3));
  deep_tissues = on(registration::lattice({-43.5, -57, -61.5}, {43.5, 33, 33}, 1.5));

  // Below this the atlas ends, but a subject's brain stem does not.
  constexpr double lowest_mm = -75;
  const std::vector<float> coarse = queue.download<float>(tissues_at_6_mm);
  std::vector<registration::Landmark> points;
  image::for_each_voxel(tissues_at_6_mm.grid, [&](std::size_t i, const image::Vector& place) {
    if (place.z() >= lowest_mm) points.push_back({image::point_of(place), {coarse[i]}});
  });
  tissue_points = registration::Points(points);

  const auto& head = atlas->head;
  image::for_each_voxel(head[0].grid, [&](std::size_t i, const image::Vector& place) {
    const float inside = head[Atlas::csf].values[i] + head[Atlas::gm].values[i] + head[Atlas::wm].values[i];
    if (inside > 0) cavity.emplace_back(place.x(), place.y(), place.z(), inside);
  });
}

}  // namespace mixel::stages
