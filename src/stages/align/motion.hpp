#pragma once

#include <optional>

#include "image/affine.hpp"
#include "image/volume.hpp"
#include "registration/passes.hpp"

namespace mixel::stages {

struct Motion {
  /// From the first image's world to the other's.
  image::Affine to_other = image::Affine::Identity();
  /// The share of one image's fine detail in the brain that the other's intensities explain.
  double explained = 1;
};

/// The cells of an overview that lie in the brain, about that centre, for an affine fit to any contrast.
/// `inside` is each cell's share of the brain.
registration::Points brain_points(const image::Volume& cells, const image::Volume& inside,
                                  const image::Vector& centre);

/// Finds the rigid motion of further images against a first, whatever their contrasts.
class Aligner {
 public:
  /// The images are as ops::scan_of() gives them. `mask` is 1 in the brain and else 0, on the first one's
  /// grid.
  Aligner(Queue& queue, const DeviceImage& first, std::vector<std::uint8_t> mask);

  /// The centre of the brain, in the first image's world.
  const image::Vector& centre() const { return centre_; }
  /// `other` is NaN where it saw nothing, and takes part only elsewhere.
  Motion motion_of(const DeviceImage& other) const;

 private:
  Motion in_reverse(const DeviceImage& other, const DeviceImage& unseen, const Motion& start) const;

  Queue& queue_;
  /// The first image and its mask.
  DeviceImage cells_;
  DeviceImage inside_;
  image::Vector centre_ = image::Vector::Zero();
  image::Vector crown_;
  /// These go from coarse to fine, around the centre: the whole head, the brain alone, and its detail.
  registration::Points head_;
  std::array<registration::Points, 2> brain_;
};

}  // namespace mixel::stages
