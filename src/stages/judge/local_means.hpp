#pragma once

#include <vector>

#include "stages/judge/measures.hpp"

namespace mixel::judge {

/// Finds where in the brain some values are highest, by their means in overlapping cubes of 36 mm.
class LocalMeans {
 public:
  LocalMeans();

  /// `place` is in the atlas's world.
  void add(const image::Point& place, float value);
  /// The highest mean, at the centre of its positive values. A cube at the brain's edge counts as at least
  /// half full, so that a few values there decide nothing.
  Measure highest() const;

 private:
  struct Sums {
    /// The places and then 1, each times the positive value.
    Eigen::Array4f moments = Eigen::Array4f::Zero();
    float values = 0;
    float count = 0;
  };
  std::vector<Sums> cells_;
};

}  // namespace mixel::judge
