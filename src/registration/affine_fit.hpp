#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "image/affine.hpp"
#include "registration/passes.hpp"

namespace mixel::registration {

enum class Freedom { rigid, affine };

struct AffineFit {
  /// From the points' world to the volume's.
  image::Affine to_volume = image::Affine::Identity();
  /// The share of the volume's variance at the points that their features explain.
  double explained = 0;
  /// The share of the points that the volume has values for.
  double seen = 0;
  /// This chooses between fits. One that has slid out of view explains the little that is left too easily.
  double merit() const { return explained * std::sqrt(seen); }
};

/// Moves a volume into register with the points, in at most that many Gauss-Newton steps from `start`.
///
/// `pace` scales the steps. Gauss-Newton falls short where the images differ by more than their places, and
/// overshoots where their detail is as fine as the cells.
AffineFit fit_affine(Queue& queue, const Points& points, const DeviceImage& volume,
                     const image::Affine& start, Freedom freedom, int steps, double pace = 1.5);

}  // namespace mixel::registration
