#pragma once

#include <span>
#include <vector>

#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "registration/work.hpp"

namespace mixel::registration {

/// Cubic cells along the world's axes, from `low` up to `high`, and REACH more at each face.
Grid lattice(const image::Vector& low, const image::Vector& high, double cell_mm);

/// From a subject's world to an atlas's: an affine, and then a smooth displacement. That is held on lattices,
/// of which a later one overrules the earlier where it reaches.
class Deformation {
 public:
  explicit Deformation(const image::Affine& affine_to_subject = image::Affine::Identity());

  /// From the atlas's world, leaving the displacement out.
  const image::Affine& affine_to_subject() const { return affine_to_subject_; }

  /// Fits the displacement on the images' lattice, from what it is so far. The fixed image is the subject
  /// under the affine alone.
  void refine(Work& work, const ImagePair& images, int rounds, const support::Workers& workers);

  /// Of a place that has been through the affine. This and the next two are in mm.
  image::Point displaced(const image::Point& place) const {
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      const image::Point cell = (place - level->origin) * level->cells_per_mm;
      if (level + 1 != levels_.rend() && !level->cells.contains(cell)) continue;
      return place + level->cells.read(level->shifts.data(), cell) / level->cells_per_mm;
    }
    return place;
  }
  /// The same for evenly spaced places.
  void displace_row(const image::Point& first, const image::Point& step, std::span<image::Point> row) const;
  image::Point to_atlas(const image::Point& in_subject) const { return displaced(from_subject_(in_subject)); }
  image::Point to_subject(const image::Point& in_atlas) const;

  /// The atlas's volume for each of the subject's, at a place in the subject. It is positive unless the
  /// displacement folds.
  double expansion(const image::Point& in_subject) const;

 private:
  struct Level {
    image::Trilinear cells;
    image::Point origin;
    float cells_per_mm = 1;
    /// In cells.
    std::vector<image::Point> shifts;
  };

  Eigen::Matrix3f slopes_at(const image::Point& place) const;

  image::Affine affine_to_subject_;
  image::PointMap from_subject_;
  image::PointMap back_to_subject_;
  std::vector<Level> levels_;
};

}  // namespace mixel::registration
