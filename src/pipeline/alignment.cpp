#include "pipeline/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "image/resample.hpp"
#include "pipeline/placement.hpp"
#include "registration/affine_fit.hpp"

namespace mixel::pipeline {
namespace {

constexpr double head_cell_mm = 8;
constexpr std::array brain_cells_mm{5.0, 2.5};

/// Deals `weight` out to the two nearest of evenly spaced knots, so that a weighted sum of the features is
/// any broken line of the intensity. `shade` runs from 0 to 1.
void add_shade(float shade, float weight, std::span<float> knots) {
  const float position = std::clamp(shade, 0.0F, 1.0F) * static_cast<float>(knots.size() - 1);
  for (std::size_t k = 0; k < knots.size(); ++k)
    knots[k] += weight * std::max(1 - std::abs(position - static_cast<float>(k)), 0.0F);
}

registration::Points points_in(const image::Volume& cells, const image::Volume& inside,
                               const image::Vector& centre, bool brain_alone) {
  std::vector<float> in_brain;
  for (std::size_t i = 0; i < cells.values.size(); ++i) {
    if (inside.values[i] > 0.9F) in_brain.push_back(cells.values[i]);
  }
  const float low = image::quantile(in_brain, 0.005);
  const float range = std::max(image::quantile(in_brain, 0.995) - low, 1e-3F);
  const std::size_t step =
      1 + (brain_alone ? in_brain.size() : cells.values.size()) / registration::most_points;
  registration::Points points;
  std::size_t passed = 0;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& world) {
    if ((brain_alone && inside.values[i] <= 0.9F) || passed++ % step != 0) return;
    const image::Vector place = world - centre;
    points.places.emplace_back(place.x(), place.y(), place.z(), 1);
    const std::span features(points.features.emplace_back());
    add_shade((cells.values[i] - low) / range, inside.values[i],
              brain_alone ? features.subspan(0) : features.first(FEATURES / 2));
    if (!brain_alone) add_shade(cells.values[i], 1 - inside.values[i], features.last(FEATURES / 2));
  });
  return points;
}

}  // namespace

Aligner::Aligner(const ImageView& first, const ImageView& mask, const Context& context) : context_(context) {
  const auto& workers = context.workers;
  const image::Volume fine = overview(first, limits_of(first), brain_cells_mm[1], workers);
  const image::Volume shrunk = image::shrink({mask.data, mask.type, first.grid},
                                             std::ranges::min(fine.grid.spacing_mm), workers, {0, 1, 0});
  const image::Volume inside{fine.grid, image::resample(shrunk.view(), fine.grid, image::Affine::Identity(),
                                                        image::Interpolation::linear, 0, workers)};
  double total = 1e-9;
  image::for_each_voxel(fine.grid, [&](std::size_t i, const image::Vector& place) {
    centre_ += inside.values[i] * place;
    total += inside.values[i];
  });
  centre_ /= total;
  crown_ = crown_centre(fine);
  const auto at = [&](double cell_mm, bool brain_alone) {
    return points_in(image::shrink(fine.view(), cell_mm, workers),
                     image::shrink(inside.view(), cell_mm, workers), centre_, brain_alone);
  };
  head_ = at(head_cell_mm, false);
  brain_ = {at(brain_cells_mm[0], true), points_in(fine, inside, centre_, true)};
}

Motion Aligner::motion_of(const ImageView& other) const {
  using registration::Freedom;
  const auto& workers = context_.workers;
  const image::Volume fine = overview(other, limits_of(other), brain_cells_mm[1], workers);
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
  best = registration::AffineFitter(*context_.registration, brain_[1], fine)
             .fit(best.to_volume, Freedom::rigid, 10);
  return {best.to_volume * by_headers.inverse(), best.explained};
}

}  // namespace mixel::pipeline
