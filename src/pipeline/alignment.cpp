#include "pipeline/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "image/blur.hpp"
#include "image/resample.hpp"
#include "pipeline/clusters.hpp"
#include "registration/affine_fit.hpp"
#include "stages/overview.hpp"

namespace mixel::pipeline {
namespace {

constexpr double head_cell_mm = 8;
constexpr std::array brain_cells_mm{5.0, 2.5};
/// Below this, the other image may explain the first better. A FLAIR says little of a T2, since CSF mixed
/// with GM looks like WM in it.
constexpr double well_explained = 0.45;

image::Volume cells_of(const ImageView& image, const support::Workers& workers) {
  return stages::overview(image, stages::limits_of(image), brain_cells_mm[1], registration::most_volume_cells,
                          workers);
}

/// The centre of the upper part of what stands out from the background, which a neck and shoulders do not
/// move.
image::Vector crown_centre(const image::Volume& cells) {
  constexpr double crown_mm = 135;
  const float background = stages::background_of(cells);
  std::vector<image::Vector> places;
  std::vector<float> heights;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& place) {
    if (!(std::abs(cells.values[i] - background) > stages::least_signal)) return;
    places.push_back(place);
    heights.push_back(static_cast<float>(place.z()));
  });
  const double floor = image::quantile(heights, 0.998) - crown_mm;
  std::erase_if(places, [floor](const image::Vector& place) { return place.z() < floor; });
  image::Vector centre = image::Vector::Zero();
  for (const image::Vector& place : places) centre += place / static_cast<double>(places.size());
  return centre;
}

/// A shade, from 0 to 1, is dealt out to the two nearest of evenly spaced knots, so that a weighted sum of
/// the features is any broken line of the intensity.
float share_of_knot(float shade, std::size_t knot, std::size_t knots) {
  const float position = std::clamp(shade, 0.0F, 1.0F) * static_cast<float>(knots - 1);
  return std::max(1 - std::abs(position - static_cast<float>(knot)), 0.0F);
}

void add_shade(float shade, float weight, std::span<float> knots) {
  for (std::size_t k = 0; k < knots.size(); ++k) knots[k] += weight * share_of_knot(shade, k, knots.size());
}

/// The cells from 0 to 1 between the brain's darkest and brightest, and how many are in it.
std::pair<std::vector<float>, std::size_t> brain_shades(const image::Volume& cells,
                                                        const image::Volume& inside) {
  std::vector<float> in_brain;
  for (std::size_t i = 0; i < cells.values.size(); ++i) {
    if (inside.values[i] > 0.9F) in_brain.push_back(cells.values[i]);
  }
  const float low = image::quantile(in_brain, 0.005);
  const float range = std::max(image::quantile(in_brain, 0.995) - low, 1e-3F);
  std::vector<float> shades = cells.values;
  for (float& shade : shades) shade = (shade - low) / range;
  return {std::move(shades), in_brain.size()};
}

registration::Points points_in(const image::Volume& cells, const image::Volume& inside,
                               const image::Vector& centre, bool brain_alone) {
  std::vector<float> shades;
  std::size_t in_brain = 0;
  std::tie(shades, in_brain) = brain_shades(cells, inside);
  const std::size_t step = 1 + (brain_alone ? in_brain : cells.values.size()) / registration::most_points;
  registration::Points points;
  std::size_t passed = 0;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& world) {
    if ((brain_alone && inside.values[i] <= 0.9F) || passed++ % step != 0) return;
    const image::Vector place = world - centre;
    points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    const std::span features(points.features.emplace_back());
    add_shade(shades[i], inside.values[i], brain_alone ? features.subspan(0) : features.first(FEATURES / 2));
    if (!brain_alone) add_shade(cells.values[i], 1 - inside.values[i], features.last(FEATURES / 2));
  });
  return points;
}

/// The mean within about 4 mm.
image::Volume local_mean(const image::Volume& cells, const support::Workers& workers) {
  constexpr int passes = 4;
  return image::blurred(cells, brain_cells_mm[1], passes, workers);
}

/// Folds and edges alone. A coil's shading would pull the fit aside, and all brains are alike at large.
image::Volume detail_of(image::Volume cells, const support::Workers& workers) {
  const image::Volume mean = local_mean(cells, workers);
  std::ranges::transform(cells.values, mean.values, cells.values.begin(), std::minus());
  return cells;
}

/// The detail of each feature, where nothing but the brain has a part in it. Interpolation averages noise
/// away, so points at the cells' centres would push the other image half a cell aside. These lie anywhere
/// between.
registration::Points detail_points(const image::Volume& cells, const image::Volume& inside,
                                   const image::Vector& centre, const support::Workers& workers) {
  const auto [shades, in_brain] = brain_shades(cells, inside);
  const std::size_t step = 1 + in_brain / registration::most_points;
  const image::Volume depth = local_mean(inside, workers);
  const image::Affine to_world = image::voxel_to_world(cells.grid);
  // Its multiples fill a cube evenly.
  const Eigen::Array3d stride(0.8191725134, 0.6710436067, 0.5497004779);
  registration::Points points;
  std::vector<image::Point> voxels;
  for (std::size_t i = 0, passed = 0; i < shades.size() && voxels.size() < registration::most_points; ++i) {
    if (depth.values[i] <= 0.9F || passed++ % step != 0) continue;
    const Eigen::Array3d turns = stride * static_cast<double>(voxels.size());
    const image::Vector voxel =
        Eigen::Array3i(voxel_at(i, cells.grid).data()).cast<double>() + turns - turns.round();
    const image::Vector place = to_world * voxel - centre;
    points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    voxels.push_back(image::point_of(voxel));
  }
  points.features.resize(voxels.size());
  const image::Trilinear between(cells.grid);
  for (int k = 0; k < FEATURES; ++k) {
    image::Volume feature{cells.grid, shades};
    for (float& shade : feature.values) shade = share_of_knot(shade, k, FEATURES);
    const image::Volume detail = detail_of(std::move(feature), workers);
    for (std::size_t p = 0; p < voxels.size(); ++p)
      points.features[p][k] = between.read(detail.values.data(), voxels[p]);
  }
  return points;
}

registration::AffineFit fit_detail(const registration::Points& points, const image::Volume& cells,
                                   const image::Affine& start, const Context& context) {
  constexpr double pace = 0.7;
  const image::Volume detail = detail_of(cells, context.workers);
  return registration::AffineFitter(*context.registration, points, detail, pace)
      .fit(start, registration::Freedom::rigid, 20);
}

}  // namespace

Aligner::Aligner(const ImageView& first, const ImageView& mask, const Context& context) : context_(context) {
  const auto& workers = context.workers;
  cells_ = cells_of(first, workers);
  const image::Volume shrunk = image::shrink({mask.data, mask.type, first.grid},
                                             std::ranges::min(cells_.grid.spacing_mm), workers, {0, 1, 0});
  inside_ = {cells_.grid, image::resample(shrunk.view(), cells_.grid, image::Affine::Identity(),
                                          image::Interpolation::linear, 0, workers)};
  double total = 1e-9;
  image::for_each_voxel(cells_.grid, [&](std::size_t i, const image::Vector& place) {
    centre_ += inside_.values[i] * place;
    total += inside_.values[i];
  });
  centre_ /= total;
  crown_ = crown_centre(cells_);
  const auto at = [&](double cell_mm, bool brain_alone) {
    return points_in(image::shrink(cells_.view(), cell_mm, workers),
                     image::shrink(inside_.view(), cell_mm, workers), centre_, brain_alone);
  };
  head_ = at(head_cell_mm, false);
  brain_ = {at(brain_cells_mm[0], true), detail_points(cells_, inside_, centre_, workers)};
}

Motion Aligner::motion_of(const ImageView& other) const {
  using registration::Freedom;
  const auto& workers = context_.workers;
  const image::Volume fine = cells_of(other, workers);
  const image::Affine by_headers{Eigen::Translation3d(centre_)};
  // The headers as they are come first: a thin slab would slide on the outline of a head.
  std::vector<image::Affine> starts{by_headers};
  {
    const image::Volume volume = image::shrink(fine.view(), head_cell_mm, workers);
    const registration::AffineFitter fitter(*context_.registration, head_, volume);
    for (const image::Affine& start :
         {by_headers, Eigen::Translation3d(crown_centre(fine) - crown_) * by_headers})
      starts.push_back(fitter.fit(start, Freedom::rigid, 12).to_volume);
  }
  registration::AffineFit best{by_headers};
  {
    const image::Volume volume = image::shrink(fine.view(), brain_cells_mm[0], workers);
    const registration::AffineFitter fitter(*context_.registration, brain_[0], volume);
    for (const image::Affine& start : starts) {
      const registration::AffineFit fit = fitter.fit(start, Freedom::rigid, 12);
      if (fit.merit() > best.merit()) best = fit;
    }
  }
  // A small mask has too little that lies deep in it.
  if (const auto closer = fit_detail(brain_[1], fine, best.to_volume, context_); closer.seen > 0)
    best = closer;
  const Motion motion{best.to_volume * by_headers.inverse(), best.explained};
  return motion.explained > well_explained
             ? motion
             : std::ranges::max(motion, in_reverse(fine, motion), {}, &Motion::explained);
}

Motion Aligner::in_reverse(const image::Volume& other, const Motion& start) const {
  const auto& workers = context_.workers;
  const image::Affine back = start.to_other.inverse();
  const image::Volume inside{other.grid, image::resample(inside_.view(), other.grid, back,
                                                         image::Interpolation::linear, 0, workers)};
  const Eigen::Translation3d from_centre(start.to_other * centre_);
  const registration::AffineFit fit = fit_detail(detail_points(other, inside, from_centre.vector(), workers),
                                                 cells_, back * from_centre, context_);
  return {from_centre * fit.to_volume.inverse(), fit.explained};
}

}  // namespace mixel::pipeline
