#pragma once

#include <array>
#include <memory>

#include "atlas/atlas.hpp"
#include "registration/work.hpp"

namespace mixel::pipeline {

/// An atlas as the registration takes it. None of this depends on the subject, so an engine keeps it.
struct AtlasViews {
  AtlasViews(std::shared_ptr<const Atlas> viewed, const support::Workers& workers);

  /// The parts of a head, or of a brain, around the skull.
  struct HeadPoints {
    registration::Points at_10_mm;
    registration::Points at_6_mm;
  };

  std::shared_ptr<const Atlas> atlas;
  HeadPoints whole_head;
  HeadPoints stripped;
  /// Atlas::tissues on the lattices, and the coarsest as points.
  image::Volume tissues_at_6_mm;
  image::Volume tissues_at_3_mm;
  image::Volume deep_tissues;
  registration::Points tissue_points;
  std::shared_ptr<const registration::ByteMaps> priors;
};

}  // namespace mixel::pipeline
