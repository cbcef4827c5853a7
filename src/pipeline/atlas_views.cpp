#include "pipeline/atlas_views.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/lattices.hpp"

namespace mixel::pipeline {
namespace {

/// Face and neck vary too much to be of help.
registration::Points head_points(const Atlas& atlas, double cell_mm, const support::Workers& workers) {
  using image::Vector;
  std::vector<image::Volume> parts;
  parts.reserve(atlas.head.size());
  for (const image::Volume& part : atlas.head) parts.push_back(image::shrink(part.view(), cell_mm, workers));
  registration::Points points;
  image::for_each_voxel(parts[0].grid, [&](std::size_t i, const Vector& place) {
    if ((place - Vector(0, -18, 5)).cwiseQuotient(Vector(105, 125, 115)).norm() > 1) return;
    points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    registration::Features& features = points.features.emplace_back();
    for (int k = 0; k < Atlas::head_parts; ++k) features[k] = parts[k].values[i];
  });
  return points;
}

registration::Points with_tissues_alone(registration::Points points) {
  for (registration::Features& features : points.features)
    std::fill(features.begin() + 3, features.end(), 0.0F);
  return points;
}

}  // namespace

AtlasViews::AtlasViews(std::shared_ptr<const Atlas> viewed, const support::Workers& workers)
    : atlas(std::move(viewed)),
      whole_head{head_points(*atlas, 10, workers), head_points(*atlas, 6, workers)},
      stripped{with_tissues_alone(whole_head.at_10_mm), with_tissues_alone(whole_head.at_6_mm)},
      tissues_at_6_mm(atlas_on(brain_lattice(6), atlas->tissues, workers)),
      tissues_at_3_mm(atlas_on(brain_lattice(3), atlas->tissues, workers)),
      deep_tissues(atlas_on(deep_lattice(), atlas->tissues, workers)),
      priors(std::make_shared<registration::ByteMaps>(
          registration::ByteMaps{atlas->tissues.grid, atlas->priors})) {
  image::for_each_voxel(tissues_at_6_mm.grid, [&](std::size_t i, const image::Vector& place) {
    tissue_points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    tissue_points.features.push_back({tissues_at_6_mm.values[i]});
  });
}

}  // namespace mixel::pipeline
