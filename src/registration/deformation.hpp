#pragma once

#include <span>

#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

/// From a subject's world to an atlas's: an affine, and then a displacement.
class Deformation {
 public:
  explicit Deformation(const image::Affine& affine_to_subject = image::Affine::Identity());

  /// From the atlas's world, leaving the displacement out.
  const image::Affine& affine_to_subject() const { return affine_to_subject_; }

  const Displacement& displacement() const { return displacement_; }

  /// Fits the displacement on the images' lattice, from what it is so far. The fixed image is the subject
  /// under the affine alone.
  void refine(Work& work, const ImagePair& images, Extent extent, int rounds);

  /// These are in mm.
  image::Point to_atlas(const image::Point& in_subject) const {
    return displacement_.displaced(from_subject_(in_subject));
  }
  void to_subject(const Line& in_atlas, std::span<image::Point> row) const;

 private:
  Eigen::Matrix3f slopes_at(const image::Point& place) const;
  /// The place that the displacement takes there.
  image::Point source_of(const image::Point& in_atlas, image::Point guess) const;

  image::Affine affine_to_subject_;
  image::PointMap from_subject_;
  image::PointMap back_to_subject_;
  Displacement displacement_;
};

}  // namespace mixel::registration
