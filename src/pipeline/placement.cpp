#include "pipeline/placement.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pipeline/lattices.hpp"

namespace mixel::pipeline {
namespace {

using image::Affine;
using image::Vector;
using registration::AffineFit;
using registration::Freedom;

/// The template's brain is a third larger than a usual one.
constexpr double usual_scale = 0.91;
const Vector atlas_crown_centre(0, -19, 18);

/// Each reaches about 25 degrees further. Heads nod more than they roll or turn.
std::vector<Eigen::AngleAxisd> start_turns() {
  constexpr double degree = std::numbers::pi / 180;
  std::vector<Eigen::AngleAxisd> turns{{0, Vector::UnitX()}};
  for (const double sign : {-1, 1}) {
    for (int axis = 0; axis < 3; ++axis) turns.emplace_back(sign * 30 * degree, Vector::Unit(axis));
    turns.emplace_back(sign * 55 * degree, Vector::UnitX());
  }
  return turns;
}

/// A slice of a head has some air in it. One that is bright all over is padding, or a fault.
void forget_blank_slices(image::Volume& cells) {
  const auto& size = cells.grid.size;
  Eigen::ArrayXf columns = Eigen::ArrayXf::Ones(Eigen::Index(size[0]));
  std::vector<float> rows(size[1], 1);
  std::vector<float> planes(size[2], 1);
  const auto for_each_row = [&](auto visit) {
    for (std::size_t i = 0; i < size[1] * size[2]; ++i)
      visit(Eigen::ArrayXf::Map(&cells.values[i * size[0]], columns.size()), rows[i % size[1]],
            planes[i / size[1]]);
  };
  for_each_row([&](const auto& values, float& of_row, float& of_plane) {
    columns = columns.min(values);
    const float darkest = values.minCoeff();
    of_row = std::min(of_row, darkest);
    of_plane = std::min(of_plane, darkest);
  });
  constexpr float lit = 0.3F;
  if (std::max({columns.maxCoeff(), std::ranges::max(rows), std::ranges::max(planes)}) <= lit) return;
  for_each_row([&](auto values, float of_row, float of_plane) {
    values = (columns.max(std::max(of_row, of_plane)) > lit).select(image::unknown, values);
  });
}

/// The fat of a scalp can be three times as bright as the brain, and would be all that a fit sees.
image::Volume without_glare(image::Volume cells) {
  std::vector<float> lit;
  for (std::size_t i = 0; i < cells.values.size(); i += 7) {
    if (cells.values[i] > 0.12F) lit.push_back(cells.values[i]);
  }
  const float brightest = 1.4 * image::quantile(std::move(lit), 0.5);
  for (float& value : cells.values) value = std::min(value, brightest);
  return cells;
}

double scale_of(const Affine& affine) { return std::cbrt(affine.linear().determinant()); }

}  // namespace

image::Limits limits_of(const ImageView& image) {
  // A prime, so that the sample does not follow rows or planes.
  const std::size_t step = image.grid.voxels() > 1'000'000 ? 251 : 7;
  std::vector<float> sample;
  image.visit([&](const auto* voxels) {
    for (std::size_t i = 0; i < image.grid.voxels(); i += step) {
      if (const auto value = static_cast<float>(voxels[i]); std::isfinite(value)) sample.push_back(value);
    }
  });
  const float low = image::quantile(sample, 0.005);
  // The subject may fill little of the view.
  const float lit = low + (image::quantile(sample, 0.995) - low) / 8;
  std::erase_if(sample, [lit](float value) { return value <= lit; });
  return {low, sample.empty() ? low : image::quantile(std::move(sample), 0.98), low};
}

image::Volume overview(const ImageView& image, const image::Limits& limits, double cell_mm,
                       const support::Workers& workers) {
  const double view_mm3 = 1000 * image.grid.voxel_ml() * static_cast<double>(image.grid.voxels());
  cell_mm = std::max(cell_mm, 1.05 * std::cbrt(view_mm3 / registration::most_volume_cells));
  image::Volume cells = image::shrink(image, cell_mm, workers, limits);
  while (cells.values.size() > registration::most_volume_cells)
    cells = image::shrink(image, cell_mm *= 1.5, workers, limits);
  const float range = std::max(limits.high - limits.low, std::numeric_limits<float>::min());
  for (float& value : cells.values) value = (value - limits.low) / range;
  return cells;
}

Vector crown_centre(const image::Volume& cells) {
  constexpr double crown_mm = 135;
  std::vector<float> corners;
  for (int k = 0; k < 8; ++k) {
    const auto end = [&](int a) { return (k >> a & 1) * (cells.grid.size[a] - 1); };
    corners.push_back(cells.values[(end(2) * cells.grid.size[1] + end(1)) * cells.grid.size[0] + end(0)]);
  }
  std::erase_if(corners, [](float value) { return std::isnan(value); });
  const float background = image::quantile(corners, 0.5);
  std::vector<Vector> places;
  std::vector<float> heights;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const Vector& place) {
    if (!(std::abs(cells.values[i] - background) > 0.12F)) return;
    places.push_back(place);
    heights.push_back(static_cast<float>(place.z()));
  });
  const double floor = image::quantile(heights, 0.998) - crown_mm;
  std::erase_if(places, [floor](const Vector& place) { return place.z() < floor; });
  Vector centre = Vector::Zero();
  for (const Vector& place : places) centre += place / static_cast<double>(places.size());
  return centre;
}

Placement place_head(image::Volume cells, bool whole_head, const Context& context) {
  Placement placement{std::move(cells)};
  AffineFit& best = placement.fit;
  if (whole_head) forget_blank_slices(placement.cells);
  const image::Volume dimmed = without_glare(placement.cells);
  const AtlasViews::HeadPoints& points = whole_head ? context.views->whole_head : context.views->stripped;
  {
    const image::Volume volume = image::shrink(dimmed.view(), 9, context.workers);
    const registration::AffineFitter fitter(*context.registration, points.at_10_mm, volume);
    const Vector centre = crown_centre(volume);
    std::vector<Affine> starts;
    for (const Eigen::AngleAxisd& turn : start_turns()) {
      starts.push_back(Eigen::Translation3d(centre) * turn * Eigen::Scaling(usual_scale) *
                       Eigen::Translation3d(-atlas_crown_centre));
    }
    // Free to grow from a poor start, the atlas would take the scalp for the cortex.
    std::vector<AffineFit> tries = fitter.fit_each(starts, whole_head ? Freedom::rigid : Freedom::similar, 4);
    std::ranges::stable_sort(tries, std::greater(), &AffineFit::merit);
    best = std::ranges::max(fitter.fit_each({tries[0].to_volume, tries[1].to_volume}, Freedom::similar, 10),
                            {}, &AffineFit::merit);
  }
  const image::Volume volume = image::shrink(dimmed.view(), 5, context.workers);
  best = registration::AffineFitter(*context.registration, points.at_6_mm, volume)
             .fit(best.to_volume, Freedom::affine, 6);
  return placement;
}

std::optional<std::string> objection_to(const Placement& placement) {
  const AffineFit& fit = placement.fit;
  if (fit.seen < 0.25) return "the image shows too little of a head";
  if (fit.explained < 0.3) return "the image does not look like a human head or brain";
  // From a child of one year to a third more than the largest adult.
  const double scale = scale_of(fit.to_volume);
  if (!(scale > 0.68 && scale < 1.12))
    return "it is too " + std::string(scale < 1 ? "small" : "large") +
           " for a human brain, or its voxel size is wrong";
  const Vector stretches = fit.to_volume.linear().colwise().norm();
  if (stretches.maxCoeff() > 1.45 * stretches.minCoeff())
    return "it does not have a human brain's shape, or its voxel size is wrong";
  return std::nullopt;
}

registration::Deformation follow_head(const Placement& placement, const Atlas& atlas,
                                      const Context& context) {
  const AffineFit& fit = placement.fit;
  // About the units of Atlas::tissues.
  const auto gain = static_cast<float>(2 / std::max({fit.weights[0], fit.weights[1], fit.weights[2], 0.2}));
  image::Volume painted{atlas.head[0].grid, std::vector<float>(atlas.head[0].values.size(), fit.offset)};
  for (int k = 0; k < Atlas::head_parts; ++k) {
    for (std::size_t i = 0; i < painted.values.size(); ++i)
      painted.values[i] += fit.weights[k] * atlas.head[k].values[i];
  }
  const image::Volume dimmed = without_glare(placement.cells);
  registration::Deformation deformation(fit.to_volume);
  for (const auto& [cell_mm, rounds] : {std::pair(6, 16), std::pair(3, 8)}) {
    const Grid lattice = brain_lattice(cell_mm);
    image::Volume fixed = subject_on(lattice, dimmed, dimmed.grid, fit.to_volume, context.workers);
    image::Volume moving = atlas_on(lattice, painted, context.workers);
    for (image::Volume* volume : {&fixed, &moving}) {
      for (float& value : volume->values) value *= gain;
    }
    deformation.refine(*context.registration, {fixed, moving}, registration::Extent::whole, rounds);
  }
  return deformation;
}

}  // namespace mixel::pipeline
