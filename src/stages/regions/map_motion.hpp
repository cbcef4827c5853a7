#pragma once

#include "compute/queue.hpp"
#include "mixel/result.hpp"
#include "stages/align/motion.hpp"

namespace mixel::stages {

/// The centre of a result's mask, in its world.
image::Vector centre_of_brain(const Result& result);

struct MapMotion {
  Motion motion;
  /// With the map's left and right exchanged. It is 0 if the map matches too well for that to be tried.
  double explained_if_mirrored = 0;
};

/// Finds the rigid motion from a result with structures to a map of any contrast, which is NaN where it saw
/// nothing. The map is fitted as a blurred mixture of the tissues, the nuclei and the layers around the
/// brain, so the result's scan is not needed. Motion::explained is measured deep inside the brain, where an
/// outline that merely has the shape of a head explains nothing.
MapMotion motion_of_map(Queue& queue, const Result& result, const image::Volume& map);

}  // namespace mixel::stages
