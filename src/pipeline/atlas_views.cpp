#include "pipeline/atlas_views.hpp"

#include <utility>

#include "pipeline/lattices.hpp"

namespace mixel::pipeline {

AtlasViews::AtlasViews(std::shared_ptr<const Atlas> viewed, const support::Workers& workers)
    : atlas(std::move(viewed)),
      tissues_at_6_mm(atlas_on(brain_lattice(6), atlas->tissues, workers)),
      tissues_at_3_mm(atlas_on(brain_lattice(3), atlas->tissues, workers)),
      deep_tissues(atlas_on(deep_lattice(), atlas->tissues, workers)),
      priors(std::make_shared<registration::ByteMaps>(
          registration::ByteMaps{atlas->tissues.grid, atlas->priors, /*lasting=*/true})) {
  image::for_each_voxel(tissues_at_6_mm.grid, [&](std::size_t i, const image::Vector& place) {
    tissue_points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    tissue_points.features.push_back({tissues_at_6_mm.values[i]});
  });
}

}  // namespace mixel::pipeline
