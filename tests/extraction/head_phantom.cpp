#include "extraction/head_phantom.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace mixel::test {
namespace {

using Point = std::array<double, 3>;

/// Roughly the distance in mm outside an ellipsoid; negative within it.
double outside(const Point& p, const Point& centre, const Point& radii) {
  double level = 0;
  double slope = 1e-12;
  for (int axis = 0; axis < 3; ++axis) {
    const double scaled = (p[axis] - centre[axis]) / radii[axis];
    level += scaled * scaled;
    slope += scaled * scaled / (radii[axis] * radii[axis]);
  }
  return (level - std::sqrt(level)) / std::sqrt(slope);
}

Part cerebrum_at(const Point& p, double depth) {
  if (outside({std::abs(p[0]), p[1], p[2]}, {11, 0, 5}, {6, 26, 9}) < 0) return Part::csf;
  // Sulci follow the zeros of a wave, down to 20 mm.
  const double across =
      4.5 * std::abs(std::sin(p[0] / 7) + std::sin(p[1] / 7.5 + 1) + std::sin(p[2] / 6.5 + 2));
  const double from_csf = std::min(depth, std::hypot(across, std::max(0.0, depth - 20)) - 0.6);
  if (from_csf < 0) return Part::csf;
  return from_csf < 3 ? Part::grey : Part::white;
}

Part part_at(const Point& p) {
  const double cerebrum = outside(p, {0, 0, 0}, {64, 80, 54});
  const double cerebellum = outside(p, {0, -36, -58}, {44, 28, 20});
  const double from_axis = std::hypot(p[0], p[1] + 8);
  const double stem = std::max({from_axis - 11, p[2] + 20, -72 - p[2]});
  if (stem < 0) return Part::white;
  if (cerebrum < 0) return cerebrum_at(p, -cerebrum);
  if (cerebellum < 0) return cerebellum < -10 ? Part::white : Part::grey;
  const double brain = std::min({cerebrum, cerebellum, stem});
  if (p[2] < -60 && from_axis < 5) return Part::cord;
  if (brain < 3) return Part::csf;
  if (p[2] < -60 && from_axis < 8) return Part::spinal_csf;
  if (brain < 9) return Part::bone;
  const double eye = outside({std::abs(p[0]), p[1], p[2]}, {30, 72, -52}, {12, 12, 12});
  if (eye < 4) return eye < 0 ? Part::eye : Part::fat;
  const double body =
      std::min({brain - 17, outside(p, {0, 30, -70}, {55, 55, 50}), outside(p, {0, -15, -140}, {48, 48, 90}),
                outside(p, {0, -15, -220}, {170, 75, 70})});
  if (body > 0) return Part::air;
  return body > -5 ? Part::fat : Part::muscle;
}

}  // namespace

Head::Head(const HeadRecipe& recipe) {
  constexpr std::array<double, 10> t1{0, 25, 68, 100, 6, 160, 60, 22, 90, 25};
  constexpr std::array<double, 10> t2{0, 200, 95, 65, 6, 110, 45, 200, 70, 200};
  const Point low{-90, -104, recipe.height_mm[0]};
  const Point high{90, 104, recipe.height_mm[1]};
  grid.spacing_mm = recipe.spacing_mm;
  for (int axis = 0; axis < 3; ++axis)
    grid.size[axis] = std::lround((high[axis] - low[axis]) * recipe.scale / grid.spacing_mm[axis]);

  std::mt19937 random(recipe.seed);
  std::normal_distribution<double> normal;
  for (std::size_t i = 0; i < grid.voxels(); ++i) {
    const std::array index{i % grid.size[0], i / grid.size[0] % grid.size[1],
                           i / grid.size[0] / grid.size[1]};
    Point p{};
    for (int axis = 0; axis < 3; ++axis)
      p[axis] = low[axis] + (static_cast<double>(index[axis]) + 0.5) * grid.spacing_mm[axis] / recipe.scale;
    parts.push_back(part_at(p));
    const double field =
        std::exp(recipe.bias * (p[0] / 130 + std::sin(p[2] / 80) * 0.7 + p[1] * p[1] / 15000));
    const double real = (recipe.t2 ? t2 : t1)[static_cast<std::size_t>(parts.back())] * field +
                        100 * recipe.noise * normal(random);
    const double imaginary = 100 * recipe.noise * normal(random);
    voxels.push_back(static_cast<float>(std::sqrt(real * real + imaginary * imaginary)));
  }
}

Mask Head::brain() const {
  Mask mask(parts.size());
  std::ranges::transform(parts, mask.begin(),
                         [](Part part) { return part >= Part::csf && part <= Part::white; });
  return mask;
}

double Head::share_in(const Mask& mask, Part part) const {
  double inside = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) inside += parts[i] == part && mask.at(i);
  return inside / static_cast<double>(std::ranges::count(parts, part));
}

void Head::strip(float background) {
  const Mask kept = brain();
  for (std::size_t i = 0; i < kept.size(); ++i)
    if (!kept[i]) voxels[i] = background;
}

}  // namespace mixel::test
