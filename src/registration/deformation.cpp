#include "registration/deformation.hpp"

#include <algorithm>

namespace mixel::registration {

using image::Point;

Deformation::Deformation(const image::Affine& affine_to_subject)
    : affine_to_subject_(affine_to_subject),
      from_subject_(affine_to_subject.inverse()),
      back_to_subject_(affine_to_subject) {}

void Deformation::refine(Work& work, const ImagePair& images, Extent extent, int rounds) {
  const std::shared_ptr<const Level> level = work.deform(images, displacement_, extent, rounds);
  displacement_ = extent == Extent::whole ? Displacement{level} : Displacement{displacement_.whole, level};
}

Eigen::Matrix3f Deformation::slopes_at(const Point& place) const {
  constexpr float step_mm = 0.75F;
  Eigen::Matrix3f slopes;
  for (int a = 0; a < 3; ++a) {
    const Point step = Eigen::Vector4f::Unit(a).array() * step_mm;
    slopes.col(a) =
        (displacement_.displaced(place + step) - displacement_.displaced(place - step)).head<3>() /
        (2 * step_mm);
  }
  return slopes;
}

Point Deformation::to_subject(const Point& in_atlas) const {
  constexpr int most_steps = 30;
  constexpr float close_mm = 0.005F;
  constexpr float longest_step_mm = 2;
  // Newton's method, since the plain fixed-point iteration fails where the atlas is stretched twofold.
  Point place = 2 * in_atlas - displacement_.displaced(in_atlas);
  for (int step = 0; step < most_steps; ++step) {
    const Eigen::Vector3f miss = (in_atlas - displacement_.displaced(place)).head<3>();
    if (miss.norm() < close_mm) break;
    Eigen::Vector3f move = slopes_at(place).inverse() * miss;
    if (!move.allFinite()) move = miss;
    // Shorter steps later on, lest it circle around a kink.
    place.head<3>() +=
        move.array() * std::min(step < most_steps / 3 ? 1.0F : 0.5F, longest_step_mm / move.norm());
  }
  return back_to_subject_(place);
}

double Deformation::expansion(const Point& in_subject) const {
  return slopes_at(from_subject_(in_subject)).determinant() / affine_to_subject_.linear().determinant();
}

}  // namespace mixel::registration
