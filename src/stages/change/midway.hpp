#pragma once

#include <vector>

#include "stages/find/sighting.hpp"

namespace mixel::stages {

/// The space midway between the visits of one person. Its world has the axes of an upright head, and its
/// origin in the middle of the brain. Each visit lies askew to it, so interpolation blurs all alike.
struct Midway {
  /// Aligns each pair of visits, in both directions, so that their order does not matter.
  Midway(Queue& queue, const std::vector<Located>& visits);

  /// The mean of the visits' poses.
  image::Affine from_mni;
  /// These are rigid, and right to about half a millimetre.
  std::vector<image::Affine> to_visits;
  /// The labeller's box, in the cells that the visits are compared on.
  Grid cells;
};

/// The rigid motion that is nearest to an affine, and takes the origin to the same place.
image::Affine rigid_part(image::Affine affine);

}  // namespace mixel::stages
