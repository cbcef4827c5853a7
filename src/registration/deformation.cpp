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

Point Deformation::source_of(const Point& in_atlas, Point guess) const {
  constexpr int plain_steps = 4;
  constexpr int most_steps = 36;
  constexpr float close_mm = 0.005F;
  constexpr float longest_step_mm = 2;
  for (int step = 0; step < most_steps; ++step) {
    const Eigen::Vector3f miss = (in_atlas - displacement_.displaced(guess)).head<3>();
    if (miss.norm() < close_mm) break;
    // Newton's method costs seven times as much, but the plain iteration fails where the atlas is stretched
    // twofold.
    Eigen::Vector3f move = step < plain_steps ? miss : slopes_at(guess).inverse() * miss;
    if (!move.allFinite()) move = miss;
    // Shorter steps later on, lest it circle around a kink.
    guess.head<3>() +=
        move.array() * std::min(step < most_steps / 3 ? 1.0F : 0.5F, longest_step_mm / move.norm());
  }
  return guess;
}

void Deformation::to_subject(const Line& in_atlas, std::span<Point> row) const {
  Point stride = in_atlas.step;
  Point last = 2 * in_atlas.start - displacement_.displaced(in_atlas.start) - stride;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Point place = source_of(in_atlas.at(static_cast<int>(i)), last + stride);
    if (i > 0) stride = place - last;
    row[i] = back_to_subject_(last = place);
  }
}

}  // namespace mixel::registration
