#pragma once

#include <optional>

#include "image/affine.hpp"
#include "image/volume.hpp"
#include "pipeline/context.hpp"
#include "registration/work.hpp"

namespace mixel::pipeline {

struct Motion {
  /// From the first image's world to the other's.
  image::Affine to_other = image::Affine::Identity();
  /// The share of one image's fine detail in the brain that the other's intensities explain.
  double explained = 1;
};

/// Finds the rigid motion of further images against a first, whatever their contrasts.
class Aligner {
 public:
  /// `mask` is on the first image's grid, and above 0.5 in the brain.
  Aligner(const ImageView& first, const ImageView& mask, const Context& context);

  /// Of the brain, in the first image's world.
  const image::Vector& centre() const { return centre_; }
  Motion motion_of(const ImageView& other) const;

 private:
  Motion in_reverse(const image::Volume& other, const Motion& start) const;

  const Context& context_;
  /// The first image and its mask.
  image::Volume cells_;
  image::Volume inside_;
  image::Vector centre_ = image::Vector::Zero();
  image::Vector crown_;
  /// Coarse to fine, around the centre: the whole head, the brain alone, and its detail.
  registration::Points head_;
  std::array<registration::Points, 2> brain_;
};

}  // namespace mixel::pipeline
