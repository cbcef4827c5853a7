#pragma once

#include <memory>

#include "atlas/atlas.hpp"
#include "registration/work.hpp"

namespace mixel::pipeline {

/// An atlas as the registration takes it. None of this depends on the subject, so an engine keeps it.
struct AtlasViews {
  AtlasViews(std::shared_ptr<const Atlas> viewed, const support::Workers& workers);

  std::shared_ptr<const Atlas> atlas;
  /// Atlas::tissues on the lattices, and the coarsest as points.
  image::Volume tissues_at_6_mm;
  image::Volume tissues_at_3_mm;
  image::Volume deep_tissues;
  registration::Points tissue_points;
  std::shared_ptr<const registration::ByteMaps> priors;
};

}  // namespace mixel::pipeline
