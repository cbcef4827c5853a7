#pragma once

#include <optional>

#include "compute/queue.hpp"
#include "image/volume.hpp"

namespace mixel::stages {

// tools/network/tasks.py has the same three, and the networks were trained with them.

/// The middle of the brain in MNI coordinates.
inline const image::Vector mni_middle(0, -17, 5);
/// The locator's voxels, and the unit of the coordinates that it answers.
inline constexpr double overview_mm = 4;
inline constexpr double coordinate_mm = 64;

/// Where a brain is and how it lies.
struct Pose {
  /// From MNI coordinates to the image's world. It is a rotation with stretches, and never a mirror.
  image::Affine to_subject;
  /// The probability of lying in the cavity of the skull, in cells of 8 mm.
  DeviceImage cavity;

  /// The subject's size over the template's, which is about 0.91 for an adult.
  double scale() const { return std::cbrt(to_subject.linear().determinant()); }
  /// How far the head is turned from where the image's header says that it faces.
  double turn_degrees() const;
};

/// Runs the locator on an overview with cells of `overview_mm`, of which `cells` is the host's copy. Gives
/// nothing if it sees no brain.
std::optional<Pose> locate(Queue& queue, const DeviceImage& overview, const image::Volume& cells);

}  // namespace mixel::stages
