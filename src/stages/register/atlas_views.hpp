#pragma once

#include <memory>

#include "atlas/atlas.hpp"
#include "registration/passes.hpp"

namespace mixel::stages {

/// An atlas as the kernels read it. None of this depends on the subject, so an engine keeps it.
struct AtlasViews {
  AtlasViews(Queue& queue, std::shared_ptr<const Atlas> viewed);

  std::shared_ptr<const Atlas> atlas;
  DeviceImage tissues;
  DeviceImage priors;
  DeviceImage territories;
  /// A shared::Vote.
  DeviceImage vote;
  /// From roles_of().
  DeviceImage roles;
  /// The tissues on the lattices where the displacement is fitted: around the brain and its skull, and with
  /// cells of 1.5 mm around the deep nuclei, the hippocampi and the brain stem.
  DeviceImage tissues_at_6_mm;
  DeviceImage tissues_at_3_mm;
  DeviceImage deep_tissues;
  /// The coarsest of those as points.
  registration::Points tissue_points;
  /// The places of the cells of Atlas::head in the cavity of the skull, each with its share inside as a
  /// fourth coordinate.
  std::vector<image::Point> cavity;
};

/// The map in cells a little finer than the lattice's, from which plain interpolation gives the lattice's
/// means.
DeviceImage shrunk_for(Queue& queue, const Grid& lattice, const DeviceImage& map);

}  // namespace mixel::stages
