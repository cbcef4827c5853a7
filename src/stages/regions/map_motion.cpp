#include "stages/regions/map_motion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "image/resample.hpp"
#include "ops/blur.hpp"
#include "ops/kernels.hpp"
#include "ops/resample.hpp"
#include "registration/affine_fit.hpp"
#include "stages/find/overview.hpp"

namespace mixel::stages {
namespace {

using registration::AffineFit;
using registration::Points;

constexpr double lattice_cell_mm = 2.5;
constexpr double rough_cell_mm = 6;
/// The lattice reaches this far beyond the brain, which takes in the scalp.
constexpr double lattice_margin_mm = 20;

/// These are standard deviations of Gaussians. The map is smoothed against its noise, and the anatomy as
/// much as that and a PET scanner of 6 mm FWHM together. Detail is what a wider blur then takes away.
constexpr double map_blur_mm = 2;
constexpr double anatomy_blur_mm = 3;
constexpr double detail_blur_mm = 6;
constexpr double rough_blur_mm = 4;

/// Where the brain has this share of the surroundings, its outline is about 7 mm away or more.
constexpr float least_depth = 0.95F;

/// What a map may tell apart. The last two are layers outside the brain, for the skull and the scalp.
enum Compartment { fluid, cortex, white_matter, cerebellum, striatum, thalamus, near_layer, far_layer };
static_assert(far_layer + 1 == FEATURES);

enum class HotSpots { weakened, kept };

/// By FreeSurfer's codes.
Compartment compartment_of_grey(int code) {
  switch (code) {
    case 8:
    case 47:
      return cerebellum;
    case 11:
    case 12:
    case 26:
    case 50:
    case 51:
    case 58:
      return striatum;
    case 10:
    case 49:
      return thalamus;
    default:
      return cortex;
  }
}

image::Volume gaussian(Queue& queue, const image::Volume& cells, double sigma_mm) {
  const double variance = sigma_mm * sigma_mm;
  return ops::download(queue, ops::blur_by(queue, ops::upload(cells), {variance, variance, variance}));
}

/// A blur of the cells that are not NaN. It is NaN where they have less than `least_share` of the weight.
image::Volume gaussian_of_seen(Queue& queue, image::Volume cells, double sigma_mm, float least_share) {
  image::Volume seen = cells;
  for (float& value : seen.values) value = std::isnan(value) ? 0 : 1;
  for (float& value : cells.values) value = std::isnan(value) ? 0 : value;
  cells = gaussian(queue, cells, sigma_mm);
  std::ranges::transform(
      cells.values, gaussian(queue, seen, sigma_mm).values, cells.values.begin(),
      [least_share](float sum, float share) { return share >= least_share ? sum / share : image::unknown; });
  return cells;
}

image::Volume difference(image::Volume cells, const image::Volume& less) {
  std::ranges::transform(cells.values, less.values, cells.values.begin(), std::minus());
  return cells;
}

image::Volume detail_of_seen(Queue& queue, const image::Volume& cells) {
  return difference(cells, gaussian_of_seen(queue, cells, detail_blur_mm, 0.5F));
}

/// A hot spot far from the brain, such as the bladder, must not make the head look dark. So white is at most
/// twice the median of what is brighter than the mean.
ops::Limits limits_of_map(const image::Volume& map) {
  ops::Limits limits = limits_of(map.view());
  std::vector<float> sample;
  for (std::size_t i = 0; i < map.values.size(); i += 7) {
    if (!std::isnan(map.values[i])) sample.push_back(map.values[i]);
  }
  const double sum = std::accumulate(sample.begin(), sample.end(), 0.0);
  std::erase_if(sample,
                [mean = sum / static_cast<double>(sample.size())](float value) { return value <= mean; });
  if (!sample.empty())
    limits.high = std::min(limits.high, 2 * image::quantile(std::move(sample), 0.5) - limits.low);
  return limits;
}

/// An overview with 0 for all that is dim, such as noise in the air, which would hide where the head ends.
image::Volume brightest_of(image::Volume cells) {
  const float floor = 0.4F * std::ranges::max(cells.values);
  for (float& value : cells.values) value = value > floor ? 1 : 0;
  return cells;
}

/// Cubes along the world's axes, around the mask.
Grid lattice_around(const Result& result) {
  Eigen::AlignedBox3d box;
  image::for_each_voxel(result.grid, [&](std::size_t i, const image::Vector& place) {
    if (result.labels[i] != 0) box.extend(place);
  });
  const image::Vector cells = (box.sizes().array() + 2 * lattice_margin_mm) / lattice_cell_mm + 1;
  const image::Vector corner = box.min().array() - lattice_margin_mm;
  return image::grid_of({std::size_t(cells.x()), std::size_t(cells.y()), std::size_t(cells.z())},
                        Eigen::Translation3d(corner) * Eigen::Scaling(lattice_cell_mm));
}

/// Each cell's share of each compartment in the brain.
std::vector<image::Volume> compartments_of(Queue& queue, const Result& result, const Grid& lattice) {
  constexpr float whole = 255;
  const std::vector<std::uint8_t>& structures = result.anatomy.value().labels;
  std::vector<std::vector<std::uint8_t>> shares(near_layer, std::vector<std::uint8_t>(structures.size()));
  queue.workers().for_ranges(structures.size(), 1 << 16, [&](std::size_t first, std::size_t end) {
    std::vector<float> fractions(end - first);
    for (const Compartment tissue : {fluid, cortex, white_matter}) {
      result.fractions[tissue].read(first, end - first, fractions.data());
      for (std::size_t i = first; i < end; ++i) {
        if (!(fractions[i - first] > 0)) continue;
        shares[tissue == cortex ? compartment_of_grey(structures[i]) : tissue][i] =
            static_cast<std::uint8_t>(whole * std::min(fractions[i - first], 1.0F));
      }
    }
  });
  std::vector<image::Volume> cells;
  for (std::vector<std::uint8_t>& voxels : shares) {
    const DeviceImage shrunk =
        ops::shrink(queue, compute::image_of(result.grid, std::move(voxels)), lattice_cell_mm);
    cells.push_back(ops::download(queue, ops::resample(queue, shrunk, lattice, {.gain = 1 / whole})));
  }
  return cells;
}

/// A result's anatomy, as the points that a map is fitted to. They lie around the brain's centre.
class MapAligner {
 public:
  MapAligner(Queue& queue, const Result& result)
      : queue_(queue),
        lattice_(lattice_around(result)),
        from_centre_(Eigen::Translation3d(centre_of_brain(result))) {
    std::vector<image::Volume> features = compartments_of(queue, result, lattice_);
    image::Volume inside = features[0];
    for (std::size_t k = 1; k < features.size(); ++k)
      std::ranges::transform(inside.values, features[k].values, inside.values.begin(), std::plus());
    crown_ = crown_centre(inside);
    depth_ = gaussian(queue, inside, 4);
    const image::Volume reach = gaussian(queue, inside, 9);
    for (const image::Volume* spread : {&std::as_const(depth_), &reach}) {
      std::ranges::transform(spread->values, inside.values, features.emplace_back(inside).values.begin(),
                             [](float around, float share) { return 2 * around * (1 - share); });
    }
    for (image::Volume& feature : features) feature = gaussian(queue, feature, anatomy_blur_mm);
    const image::Vector centre = from_centre_.translation();
    // The steps leave about 10,000 points for the head, and 35,000 for the brain.
    head_ = points_between(reach, 0.1F, 23, centre,
                           [&](int k) { return gaussian(queue, features[k], rough_blur_mm); });
    brain_ = points_between(depth_, 0.5F, 3, centre, [&](int k) {
      return difference(features[k], gaussian(queue, features[k], detail_blur_mm));
    });
    deep_ = points_between(depth_, least_depth, 3, centre, [&](int k) {
      image::Volume detail = detail_of_seen(queue, deep_part(features[k]));
      for (float& value : detail.values) value = std::isnan(value) ? 0 : value;
      return detail;
    });
  }

  Motion motion_of(const image::Volume& map) const {
    // Nothing more is tried once a fit explains this much.
    constexpr double convincing = 0.5;
    AffineFit best;
    for (const image::Affine& start : rough_motions(map)) {
      const AffineFit fit = fit_closely(map, start, HotSpots::weakened);
      if (fit.merit() > best.merit()) best = fit;
      if (best.merit() > convincing) return {best.to_volume, best.explained};
    }
    // A tracer of the striatum has little to go by but its hot spots. A tumour could pose as one of them, so
    // they may only confirm and refine the place that the rest of the head gave.
    const AffineFit focal = fit_closely(map, best.to_volume, HotSpots::kept);
    if (focal.merit() > convincing && are_alike(focal.to_volume, best.to_volume)) best = focal;
    return {best.to_volume, best.explained};
  }

  /// The map with its left and right exchanged, about where the motion puts the brain.
  image::Volume mirrored(image::Volume map, const image::Affine& motion) const {
    const image::Affine from_brain = motion * from_centre_;
    map.grid = image::grid_of(map.grid.size, from_brain * Eigen::Scaling(-1.0, 1.0, 1.0) *
                                                 from_brain.inverse() * image::voxel_to_world(map.grid));
    return map;
  }

 private:
  AffineFit fit_rigidly(const Points& points, const DeviceImage& cells, const image::Affine& start,
                        int steps) const {
    return registration::fit_affine(queue_, points, cells, start, registration::Freedom::rigid, steps);
  }

  bool are_alike(const image::Affine& motion, const image::Affine& other) const {
    constexpr double distinct_mm = 5;
    return largest_shift(other.inverse() * motion, from_centre_.translation()) < distinct_mm;
  }

  /// Fits the brain's detail. It returns the motion of the world, and what is then explained deep inside.
  AffineFit fit_closely(const image::Volume& map, const image::Affine& start, HotSpots spots) const {
    const auto detail_in = [&](const image::Volume& cells) {
      image::Volume detail = detail_of_seen(queue_, cells);
      return ops::upload(spots == HotSpots::kept ? std::move(detail) : evened_out(std::move(detail)));
    };
    const AffineFit fit = fit_rigidly(brain_, detail_in(on_lattice(map, start, spots)), from_centre_, 30);
    const image::Affine motion = start * fit.to_volume * from_centre_.inverse();
    const AffineFit deep =
        fit_rigidly(deep_, detail_in(deep_part(on_lattice(map, motion, spots))), from_centre_, 0);
    return {motion, deep.explained, deep.seen};
  }

  /// The distinct motions that bring the outlines together, the best first, and then the headers' own.
  std::vector<image::Affine> rough_motions(const image::Volume& map) const {
    constexpr std::size_t most_motions = 4;
    /// Starting nods of the head, in degrees. A PET's head holder tilts it otherwise than a coil does.
    constexpr std::array nods{0.0, -25.0, 25.0};
    ops::Limits limits = limits_of_map(map);
    const DeviceImage voxels = ops::upload(map);
    const image::Volume cells =
        ops::download(queue_, overview(queue_, voxels, limits, rough_cell_mm, 1 << 20));
    // What was not seen is dark around a masked map, and unknown beside a slab, so both are tried.
    std::vector views{gaussian(queue_, cells, rough_blur_mm)};
    if (std::ranges::any_of(map.values, [](float value) { return std::isnan(value); })) {
      limits.missing = image::unknown;
      const DeviceImage seen = overview(queue_, voxels, limits, rough_cell_mm, 1 << 20);
      views.push_back(gaussian_of_seen(queue_, ops::download(queue_, seen), rough_blur_mm, 0.5F));
    }
    std::vector<image::Affine> starts{from_centre_};
    for (const image::Vector& crown : {crown_centre(cells), crown_centre(brightest_of(views[0]))}) {
      for (const double degrees : nods) {
        starts.push_back(Eigen::Translation3d(crown) *
                         Eigen::AngleAxisd(degrees * std::numbers::pi / 180, image::Vector::UnitX()) *
                         Eigen::Translation3d(-crown_) * from_centre_);
      }
    }
    std::vector<AffineFit> fits;
    for (const image::Volume& view : views) {
      const DeviceImage uploaded = ops::upload(view);
      for (const image::Affine& start : starts) fits.push_back(fit_rigidly(head_, uploaded, start, 25));
    }
    std::ranges::stable_sort(fits, std::greater(), &AffineFit::merit);
    std::vector<image::Affine> motions;
    for (const AffineFit& fit : fits) {
      const image::Affine motion = fit.to_volume * from_centre_.inverse();
      const auto is_alike = [&](const image::Affine& other) { return are_alike(motion, other); };
      if (motions.size() < most_motions && std::ranges::none_of(motions, is_alike)) motions.push_back(motion);
    }
    motions.push_back(image::Affine::Identity());
    return motions;
  }

  /// The value that this share of the brain's seen cells lie below.
  float quantile_in_brain(const image::Volume& cells, double share) const {
    std::vector<float> values;
    for (std::size_t i = 0; i < cells.values.size(); ++i) {
      if (depth_.values[i] > 0.5F && !std::isnan(cells.values[i])) values.push_back(cells.values[i]);
    }
    return image::quantile(std::move(values), share);
  }

  /// The smoothed map, in units of the brain's range, whose extremes are cut off unless they are kept.
  image::Volume on_lattice(const image::Volume& map, const image::Affine& motion, HotSpots spots) const {
    image::Volume cells{lattice_, image::resample(map.view(), lattice_, motion, image::Interpolation::linear,
                                                  image::unknown, queue_.workers())};
    const float low = quantile_in_brain(cells, 0.1);
    const float range = quantile_in_brain(cells, 0.9) - low;
    const float beyond = spots == HotSpots::kept ? 100 : 0.5F;
    for (float& value : cells.values)
      value = range > 0 ? std::clamp((value - low) / range, -beyond, 1 + beyond) : image::unknown;
    return gaussian_of_seen(queue_, std::move(cells), map_blur_mm, 0.7F);
  }

  /// Weakens the detail where it is unusually strong, so that a tumour or a hot spot, which the anatomy does
  /// not have, pulls no harder than a fold of the cortex.
  image::Volume evened_out(image::Volume detail) const {
    image::Volume power = detail;
    for (float& value : power.values) value *= value;
    power = gaussian_of_seen(queue_, std::move(power), detail_blur_mm, 0.01F);
    const float usual = 2 * quantile_in_brain(power, 0.5);
    std::ranges::transform(
        detail.values, power.values, detail.values.begin(),
        [usual](float value, float local) { return local > usual ? value * usual / local : value; });
    return detail;
  }

  image::Volume deep_part(image::Volume cells) const {
    std::ranges::transform(cells.values, depth_.values, cells.values.begin(), [](float value, float depth) {
      return depth > least_depth ? value : image::unknown;
    });
    return cells;
  }

  Queue& queue_;
  Grid lattice_;
  image::Affine from_centre_;
  /// The brain's share of what lies within about 4 mm of each cell.
  image::Volume depth_;
  image::Vector crown_;
  /// The blurred brain with its surroundings, the detail of the brain, and that of its inner part.
  Points head_;
  Points brain_;
  Points deep_;
};

}  // namespace

image::Vector centre_of_brain(const Result& result) {
  image::Vector sum = image::Vector::Zero();
  double count = 0;
  image::for_each_voxel(result.grid, [&](std::size_t i, const image::Vector& place) {
    if (result.labels[i] == 0) return;
    sum += place;
    ++count;
  });
  return sum / count;
}

MapMotion motion_of_map(Queue& queue, const Result& result, const image::Volume& map) {
  // No brain is so symmetrical that its mirror image explains this much.
  constexpr double beyond_symmetry = 0.8;
  const MapAligner aligner(queue, result);
  MapMotion found{aligner.motion_of(map)};
  if (found.motion.explained < beyond_symmetry)
    found.explained_if_mirrored = aligner.motion_of(aligner.mirrored(map, found.motion.to_other)).explained;
  return found;
}

}  // namespace mixel::stages
