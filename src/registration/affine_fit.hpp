#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "image/affine.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

enum class Freedom { rigid, similar, affine };

struct AffineFit {
  /// From the points' world to the volume's.
  image::Affine to_volume = image::Affine::Identity();
  /// The share of the volume's variance at the points that their features explain.
  double explained = 0;
  /// The share of the points that the volume has values for.
  double seen = 0;
  /// The volume is about `offset` plus the features times these.
  std::array<double, FEATURES> weights{};
  double offset = 0;

  /// For choosing between fits. One that has slid out of view explains the little that is left too easily.
  double merit() const { return explained * std::sqrt(seen); }
};

/// Moves one volume into register with one set of points. All three arguments must outlive it, and `work`
/// serves one of these at a time.
class AffineFitter {
 public:
  /// `pace` scales the steps. Gauss-Newton falls short where the images differ by more than their places, and
  /// overshoots where their detail is as fine as the cells.
  AffineFitter(Work& work, const Points& points, const image::Volume& volume, double pace = 1.5);

  /// At most that many Gauss-Newton steps; with 0, it only measures `start`.
  AffineFit fit(const image::Affine& start, Freedom freedom, int steps) const;
  /// The same from up to MOST_AFFINES starts, which wait for the device together.
  std::vector<AffineFit> fit_each(std::vector<image::Affine> starts, Freedom freedom, int steps) const;

 private:
  Work& work_;
  std::size_t points_;
  image::Affine world_to_cell_;
  double pace_;
};

}  // namespace mixel::registration
