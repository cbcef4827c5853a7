#pragma once

#include <functional>
#include <optional>

#include "image/affine.hpp"
#include "image/volume.hpp"
#include "mixel/result.hpp"
#include "registration/passes.hpp"

namespace mixel::stages {

struct Motion {
  /// From the first image's world to the other's.
  image::Affine to_other = image::Affine::Identity();
  /// The share of one image's fine detail in the brain that the other's intensities explain.
  double explained = 1;
};

/// The farthest that the motion takes a point of the surface of a brain with that centre, measured after
/// `units`.
double largest_shift(const image::Affine& motion, const image::Vector& centre,
                     const Eigen::Matrix3d& units = Eigen::Matrix3d::Identity());
/// Whether the motion would cost an image on that grid less than the blur of resampling it.
bool is_negligible(const image::Affine& motion, const image::Vector& centre, const Grid& grid);
/// The motion with its size at the brain's centre. The coverage is left to the caller.
Alignment alignment_of(const image::Affine& motion, const image::Vector& centre, VoxelMap aligned);

/// The centre of the upper part of what stands out from an overview's background, which a neck and shoulders
/// do not move.
image::Vector crown_centre(const image::Volume& cells);

/// Points about that centre, in every `step`th cell where `where` is above `least`. `feature(k)` gives the
/// cells of each feature. Interpolation averages noise away, so points at the cells' centres would push the
/// other image half a cell aside. These lie anywhere between.
registration::Points points_between(const image::Volume& where, float least, std::size_t step,
                                    const image::Vector& centre,
                                    const std::function<image::Volume(int)>& feature);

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
