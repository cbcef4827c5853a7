#include "stages/align/motion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <tuple>

#include "ops/blur.hpp"
#include "ops/kernels.hpp"
#include "ops/resample.hpp"
#include "registration/affine_fit.hpp"
#include "stages/find/overview.hpp"

namespace mixel::stages {
namespace {

constexpr double head_cell_mm = 8;
constexpr std::array brain_cells_mm{5.0, 2.5};
/// Below this, the other image may explain the first better. A FLAIR says little of a T2, since CSF mixed
/// with GM looks like WM in it.
constexpr double well_explained = 0.45;

/// These bound the time of a fit, whatever the field of view.
constexpr std::size_t most_points = 1 << 16;
constexpr std::size_t most_volume_cells = 1 << 20;

DeviceImage cells_of(Queue& queue, const DeviceImage& scan) {
  return overview(queue, scan, limits_of(scan.view()), brain_cells_mm[1], most_volume_cells);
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
  const std::size_t step = 1 + (brain_alone ? in_brain : cells.values.size()) / most_points;
  std::vector<registration::Landmark> points;
  std::size_t passed = 0;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& world) {
    if ((brain_alone && inside.values[i] <= 0.9F) || passed++ % step != 0) return;
    const image::Vector place = world - centre;
    const std::span features(points.emplace_back(registration::Landmark{image::point_of(place)}).features);
    add_shade(shades[i], inside.values[i], brain_alone ? features.subspan(0) : features.first(FEATURES / 2));
    if (!brain_alone) add_shade(cells.values[i], 1 - inside.values[i], features.last(FEATURES / 2));
  });
  return registration::Points(points);
}

/// The mean within about 4 mm.
image::Volume local_mean(Queue& queue, const DeviceImage& cells) {
  constexpr int passes = 4;
  return ops::download(queue, ops::blur(queue, cells, brain_cells_mm[1], passes));
}

/// The detail is the folds and edges alone. A coil's shading would pull the fit aside, and all brains are
/// alike at large.
image::Volume detail_of(Queue& queue, image::Volume cells) {
  std::ranges::transform(cells.values, local_mean(queue, ops::upload(cells)).values, cells.values.begin(),
                         std::minus());
  return cells;
}

/// The detail of each feature, where nothing but the brain has a part in it.
registration::Points detail_points(Queue& queue, const image::Volume& cells, const DeviceImage& inside,
                                   const image::Vector& centre) {
  const auto shades = brain_shades(cells, ops::download(queue, inside));
  return points_between(local_mean(queue, inside), 0.9F, 1 + shades.second / most_points, centre, [&](int k) {
    image::Volume feature{cells.grid, shades.first};
    for (float& shade : feature.values) shade = share_of_knot(shade, k, FEATURES);
    return detail_of(queue, std::move(feature));
  });
}

/// The cells, with NaN in those where `unseen` is above a tenth.
DeviceImage where_seen(image::Volume cells, const image::Volume& unseen) {
  std::ranges::transform(cells.values, unseen.values, cells.values.begin(),
                         [](float value, float share) { return share > 0.1F ? image::unknown : value; });
  return ops::upload(std::move(cells));
}

registration::AffineFit fit_detail(Queue& queue, const registration::Points& points,
                                   const DeviceImage& detail, const image::Affine& start) {
  constexpr double pace = 0.7;
  return registration::fit_affine(queue, points, detail, start, registration::Freedom::rigid, 20, pace);
}

}  // namespace

double largest_shift(const image::Affine& motion, const image::Vector& centre, const Eigen::Matrix3d& units) {
  constexpr double radius_mm = 65;
  double largest = 0;
  for (int k = 0; k < 6; ++k) {
    const image::Vector place = centre + (k % 2 == 0 ? radius_mm : -radius_mm) * image::Vector::Unit(k / 2);
    largest = std::max(largest, (units * (motion * place - place)).norm());
  }
  return largest;
}

bool is_negligible(const image::Affine& motion, const image::Vector& centre, const Grid& grid) {
  constexpr double negligible_voxels = 0.3;
  return largest_shift(motion, centre, image::voxel_to_world(grid).linear().inverse()) < negligible_voxels;
}

Alignment alignment_of(const image::Affine& motion, const image::Vector& centre, VoxelMap aligned) {
  return {image::orientation_of(motion), (motion * centre - centre).norm(),
          Eigen::AngleAxisd(motion.linear()).angle() * 180 / std::numbers::pi, 1, std::move(aligned)};
}

image::Vector crown_centre(const image::Volume& cells) {
  constexpr double crown_mm = 135;
  const float background = background_of(cells);
  std::vector<image::Vector> places;
  std::vector<float> heights;
  image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& place) {
    if (!(std::abs(cells.values[i] - background) > least_signal)) return;
    places.push_back(place);
    heights.push_back(static_cast<float>(place.z()));
  });
  const double floor = image::quantile(heights, 0.998) - crown_mm;
  std::erase_if(places, [floor](const image::Vector& place) { return place.z() < floor; });
  image::Vector centre = image::Vector::Zero();
  for (const image::Vector& place : places) centre += place / static_cast<double>(places.size());
  return centre;
}

registration::Points points_between(const image::Volume& where, float least, std::size_t step,
                                    const image::Vector& centre,
                                    const std::function<image::Volume(int)>& feature) {
  const image::Affine to_world = image::voxel_to_world(where.grid);
  // Its multiples fill a cube evenly.
  const Eigen::Array3d stride(0.8191725134, 0.6710436067, 0.5497004779);
  std::vector<registration::Landmark> points;
  std::vector<image::Point> voxels;
  for (std::size_t i = 0, passed = 0; i < where.values.size() && voxels.size() < most_points; ++i) {
    if (where.values[i] <= least || passed++ % step != 0) continue;
    const Eigen::Array3d turns = stride * static_cast<double>(voxels.size());
    const auto& size = where.grid.size;
    const image::Point cell =
        image::point_of(std::array{i % size[0], i / size[0] % size[1], i / size[0] / size[1]});
    const image::Vector voxel = cell.head<3>().cast<double>() + turns - turns.round();
    const image::Vector place = to_world * voxel - centre;
    points.push_back({image::point_of(place)});
    voxels.push_back(image::point_of(voxel));
  }
  const image::Trilinear between(where.grid);
  for (int k = 0; k < FEATURES; ++k) {
    const image::Volume cells = feature(k);
    for (std::size_t p = 0; p < voxels.size(); ++p)
      points[p].features[k] = between.read(cells.values.data(), voxels[p]);
  }
  return registration::Points(points);
}

registration::Points brain_points(const image::Volume& cells, const image::Volume& inside,
                                  const image::Vector& centre) {
  return points_in(cells, inside, centre, true);
}

Aligner::Aligner(Queue& queue, const DeviceImage& first, std::vector<std::uint8_t> mask)
    : queue_(queue), cells_(cells_of(queue, first)) {
  const DeviceImage voxels = compute::image_of(first.grid, std::move(mask));
  inside_ =
      ops::resample(queue, ops::shrink(queue, voxels, std::ranges::min(cells_.grid.spacing_mm)), cells_.grid);
  const std::vector<float> inside = queue.download<float>(inside_);
  double total = 1e-9;
  image::for_each_voxel(cells_.grid, [&](std::size_t i, const image::Vector& place) {
    centre_ += inside[i] * place;
    total += inside[i];
  });
  centre_ /= total;
  const image::Volume cells = ops::download(queue, cells_);
  crown_ = crown_centre(cells);
  const auto at = [&](double cell_mm, bool brain_alone) {
    return points_in(ops::download(queue, ops::shrink(queue, cells_, cell_mm)),
                     ops::download(queue, ops::shrink(queue, inside_, cell_mm)), centre_, brain_alone);
  };
  head_ = at(head_cell_mm, false);
  brain_ = {at(brain_cells_mm[0], true), detail_points(queue, cells, inside_, centre_)};
}

Motion Aligner::motion_of(const DeviceImage& other) const {
  const auto fit_rigidly = [&](const registration::Points& points, const DeviceImage& volume,
                               const image::Affine& start) {
    return registration::fit_affine(queue_, points, volume, start, registration::Freedom::rigid, 12);
  };
  const DeviceImage fine = cells_of(queue_, other);
  const DeviceImage head = ops::shrink(queue_, fine, head_cell_mm);
  const DeviceImage unseen = ops::resample(
      queue_,
      ops::shrink(queue_, other, std::ranges::min(fine.grid.spacing_mm), {.low = 0, .high = 0, .missing = 1}),
      fine.grid);
  const auto coarser = [&](const DeviceImage& cells) {
    return ops::download(queue_, ops::shrink(queue_, cells, brain_cells_mm[0]));
  };
  const DeviceImage brain = where_seen(coarser(fine), coarser(unseen));
  const image::Affine by_headers{Eigen::Translation3d(centre_)};
  const image::Affine by_crowns =
      Eigen::Translation3d(crown_centre(ops::download(queue_, fine)) - crown_) * by_headers;

  // The headers as they are come first, because a thin slab would slide on the outline of a head.
  std::vector<registration::AffineFit> coarse;
  for (const image::Affine& start : {by_headers, fit_rigidly(head_, head, by_headers).to_volume,
                                     fit_rigidly(head_, head, by_crowns).to_volume})
    coarse.push_back(fit_rigidly(brain_[0], brain, start));
  std::ranges::stable_sort(coarse, std::greater(), &registration::AffineFit::merit);
  // Strong shading or lost signal leads every coarse fit astray, but not the detail.
  coarse.push_back({by_headers});

  const DeviceImage detail =
      where_seen(detail_of(queue_, ops::download(queue_, fine)), local_mean(queue_, unseen));
  registration::AffineFit best{coarse[0].to_volume};
  for (std::size_t k = 0; k < coarse.size() && best.explained < well_explained; ++k) {
    const registration::AffineFit closer = fit_detail(queue_, brain_[1], detail, coarse[k].to_volume);
    if (closer.merit() > best.merit()) best = closer;
  }
  // A small mask has too little that lies deep in it.
  if (best.seen == 0) best = coarse[0];
  const Motion motion{best.to_volume * by_headers.inverse(), best.explained};
  return motion.explained > well_explained
             ? motion
             : std::ranges::max(motion, in_reverse(fine, unseen, motion), {}, &Motion::explained);
}

Motion Aligner::in_reverse(const DeviceImage& other, const DeviceImage& unseen, const Motion& start) const {
  const image::Affine back = start.to_other.inverse();
  image::Volume inside =
      ops::download(queue_, ops::resample(queue_, inside_, other.grid, {.to_source = back}));
  std::ranges::transform(inside.values, queue_.download<float>(unseen), inside.values.begin(),
                         [](float share, float blank) { return share * (1 - blank); });
  const Eigen::Translation3d from_centre(start.to_other * centre_);
  const registration::AffineFit fit =
      fit_detail(queue_,
                 detail_points(queue_, ops::download(queue_, other), ops::upload(std::move(inside)),
                               from_centre.vector()),
                 ops::upload(detail_of(queue_, ops::download(queue_, cells_))), back * from_centre);
  return {from_centre * fit.to_volume.inverse(), fit.explained};
}

}  // namespace mixel::stages
