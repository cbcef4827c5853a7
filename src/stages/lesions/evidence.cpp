#include "stages/lesions/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ops/blur.hpp"
#include "ops/fill.hpp"
#include "stages/fit/appearance.hpp"

namespace mixel::stages {
namespace {

using Voxel = Eigen::Array3i;

/// The images that the rule is applied to.
struct LesionImages {
  /// The channel without its bias field, over the layout's box.
  DeviceImage corrected;
  /// Its normal white matter within about 8 mm of each place, as a sum and a share. That level differs from
  /// lobe to lobe by more than a faint lesion does, and the bias field is too stiff to follow.
  DeviceImage white_sums;
  DeviceImage white_shares;
  DeviceImage ventricles;
};

LesionImages lesion_images(Queue& queue, const LesionSources& sources, int channel) {
  constexpr double cell_mm = 8;
  LesionImages images{ops::zeros(queue, sources.appearance.grid)};
  paint(queue, sources.brain, sources.fit, {shared::PAINT_WHITE, channel, sources.seen}, images.corrected);
  images.white_sums = ops::blur(queue, ops::shrink(queue, images.corrected, cell_mm), cell_mm, 1);
  // Between these limits, every voxel that was painted counts as 1.
  const ops::Limits is_painted{.low = 0, .high = DARKEST, .normalises = true};
  images.white_shares =
      ops::blur(queue, ops::shrink(queue, images.corrected, cell_mm, is_painted), cell_mm, 1);
  paint(queue, sources.brain, sources.fit, {shared::PAINT_CORRECTED, channel}, images.corrected);
  Weighing is_ventricle;
  is_ventricle.weights[network::lateral_ventricle] = is_ventricle.weights[network::temporal_horn] = 1;
  images.ventricles = weigh_classes(queue, sources.labelling, is_ventricle);
  return images;
}

shared::LesionRule lesion_rule(const LesionSources& sources, const LesionImages& images, int channel) {
  constexpr double smoothing_mm = 0.6;
  constexpr double line_mm = 3;
  const Grid& box = images.corrected.grid;
  const Grid& atlas = sources.atlas_priors.grid;
  shared::LesionRule rule{
      .to_cell = grid_map(image::voxel_map(box, images.ventricles.grid), images.ventricles.grid),
      .to_white = grid_map(image::voxel_map(box, images.white_sums.grid), images.white_sums.grid),
      .to_atlas = grid_map(sources.deformation.from_voxels(box), box),
      .to_prior = grid_map(image::voxel_to_world(atlas).inverse(), atlas)};
  for (int a = 0; a < 3; ++a) {
    rule.sides[a] = static_cast<float>(std::exp(-model::square(box.spacing_mm[a] / smoothing_mm) / 2));
    rule.steps[a] = std::max(static_cast<int>(std::lround(line_mm / box.spacing_mm[a])), 1);
  }
  // A sequence with more contrast between GM and WM has more in its lesions too, and some with none still
  // show them.
  constexpr double least_unit = 0.2;
  const TissueLevels& levels = sources.levels[channel];
  const double unit = least_unit * (levels.wm - levels.darkest) + std::abs(levels.gm - levels.wm);
  rule.unit = static_cast<float>((sources.contrasts[channel] == Contrast::t1 ? -unit : unit) /
                                 (levels.wm - sources.brain.scales[channel].origin));
  rule.white = static_cast<float>(sources.fit.tissues[Atlas::wm].mean[channel]);
  rule.in_flair = int{sources.contrasts[channel] == Contrast::flair};
  rule.has_t1 = int{std::ranges::count(sources.contrasts, Contrast::t1) > 0};
  rule.strips = static_cast<int>(sources.brain.strips.count());
  return rule;
}

/// The reference of cl_kernels/stages/lesions.cl.
class PlainEvidence {
 public:
  PlainEvidence(const shared::LesionRule& rule, const LesionSources& sources, const LesionImages& images)
      : rule_(rule), sources_(sources), images_(images), displacement_(sources.deformation.displacement) {}

  std::vector<std::uint32_t> flags() const {
    const std::vector<model::Strip>& strips = sources_.brain.layout->strips;
    const auto seen = ops::packed_values<std::uint8_t>(sources_.seen);
    std::vector<std::uint32_t> found(strips.size());
    for (std::size_t s = 0; s < strips.size(); ++s) {
      for (int lane = 0; lane < STRIP; ++lane) {
        const int share = seen.strip(s, shared::SEEN_LESION)[lane];
        if (share <= LEAST_LESION_SHARE || !strips[s].has(lane)) continue;
        // In any image but a FLAIR, a voxel that is part CSF and part WM looks like a lesion.
        if (!in_flair() && seen.strip(s, shared::SEEN_FLUID)[lane] > share) continue;
        const Voxel voxel(strips[s].x + lane, strips[s].y, strips[s].z);
        const double evidence = evidence_at(voxel, share);
        if (evidence > (in_flair() ? EDGE_EVIDENCE : EDGE_WITHOUT_FLAIR))
          found[s] |= (is_seed(image::point_of(voxel), evidence) ? 1U << STRIP | 1U : 1U) << lane;
      }
    }
    return found;
  }

 private:
  bool in_flair() const { return rule_.in_flair != 0; }

  static bool holds(const DeviceImage& image, const Voxel& voxel) {
    return (voxel >= 0).all() && (voxel.cast<float>() < image::point_of(image.grid.size).head<3>()).all();
  }

  static float value_in(const DeviceImage& image, const Voxel& voxel) {
    return image.values<float>()[(voxel[2] * image.grid.size[1] + voxel[1]) * image.grid.size[0] + voxel[0]];
  }

  /// Offset number `k` of a cube of that reach.
  static Voxel offset(int k, int reach = 1) {
    const int side = 2 * reach + 1;
    return Voxel(k % side, k / side % side, k / side / side) - reach;
  }

  /// The image under a Gaussian that takes off the noise of a single voxel; 0 beyond the box.
  double smoothed(const Voxel& voxel) const {
    if (!holds(images_.corrected, voxel)) return 0;
    double sum = 0;
    double total = 0;
    for (int k = 0; k < 27; ++k) {
      if (!holds(images_.corrected, voxel + offset(k))) continue;
      const double weight = (offset(k) != 0).select(Eigen::Array3f::Map(rule_.sides), 1).prod();
      sum += weight * value_in(images_.corrected, voxel + offset(k));
      total += weight;
    }
    return sum / total;
  }

  /// The highest mean of two opposite places, each about 3 mm from the voxel along one to three axes.
  double brightest_line(const Voxel& voxel) const {
    double brightest = 0;
    for (int k = 0; k < 13; ++k) {
      const Voxel way = offset(k) * Voxel::Map(rule_.steps);
      brightest = std::max(brightest, (smoothed(voxel + way) + smoothed(voxel - way)) / 2);
    }
    return brightest;
  }

  double evidence_at(const Voxel& voxel, int share) const {
    const image::Point place = image::point_of(voxel);
    const double level =
        (interpolated(images_.white_sums, rule_.to_white, place) + IMAGINED_WHITE * rule_.white) /
        (interpolated(images_.white_shares, rule_.to_white, place) + IMAGINED_WHITE);
    const double value = smoothed(voxel);
    const double own = (value / level - 1) / rule_.unit;
    if (own < LEAST_STANDING_OUT) return 0;
    const double probability = static_cast<double>(share) / network::whole_cell;
    const double expected = LOGIT_WEIGHT * std::log((probability + 0.01) / (1.01 - probability));
    if (!in_flair()) return std::min<double>(own, MOST_WITHOUT_FLAIR) + expected;
    // The line costs most of the time, and is no darker than WM.
    if ((1 + SPOT_WEIGHT) * own + expected + DARKNESS_WEIGHT < EDGE_EVIDENCE) return 0;
    const float darkness =
        rule_.has_t1 != 0 ? std::clamp(float{Atlas::wm} - value_in(sources_.appearance, voxel), 0.0F, 1.0F)
                          : USUAL_DARKNESS;
    return own + expected + SPOT_WEIGHT * (value - brightest_line(voxel)) / level / rule_.unit +
           DARKNESS_WEIGHT * darkness;
  }

  double ventricles_around(const image::Point& voxel) const {
    constexpr double variance = VENTRICLE_DEVIATION * VENTRICLE_DEVIATION;
    constexpr int side = 2 * VENTRICLE_REACH + 1;
    const Eigen::Array3f place = mapped(rule_.to_cell, voxel).head<3>();
    double sum = 0;
    for (int k = 0; k < side * side * side; ++k) {
      const Voxel cell = (place + 0.5F).cast<int>() + offset(k, VENTRICLE_REACH);
      if (holds(images_.ventricles, cell))
        sum += value_in(images_.ventricles, cell) *
               std::exp(-(cell.cast<float>() - place).square().sum() / (2 * variance));
    }
    return sum / std::pow(2 * std::numbers::pi * variance, 1.5);
  }

  bool is_seed(const image::Point& voxel, double evidence) const {
    const auto prior_at = [priors = sources_.atlas_priors.values<Atlas::Priors>()](int i) {
      return priors[i][Atlas::lesion] / 255.0F;
    };
    const image::Point place = mapped(rule_.to_prior, displacement_.displaced(mapped(rule_.to_atlas, voxel)));
    const double excess =
        evidence - (in_flair() ? SEED_EVIDENCE : SEED_WITHOUT_FLAIR) -
        ATLAS_DOUBT * (1 - image::Trilinear(sources_.atlas_priors.grid).blend(prior_at, place));
    return excess > 0 && excess > VENTRICLE_DOUBT * std::sqrt(ventricles_around(voxel));
  }

  const shared::LesionRule& rule_;
  const LesionSources& sources_;
  const LesionImages& images_;
  const registration::HostDisplacement displacement_;
};

}  // namespace

std::vector<std::uint32_t> weigh_lesions(Queue& queue, const LesionSources& sources, int channel) {
  const LesionImages images = lesion_images(queue, sources, channel);
  const shared::LesionRule rule = lesion_rule(sources, images, channel);
  if (queue.is_reference()) return PlainEvidence(rule, sources, images).flags();

  const ops::Strips& strips = sources.brain.strips;
  const registration::Displacement& displacement = sources.deformation.displacement;
  const DeviceImage flags = compute::blank_table<std::uint32_t>(strips.count());
  const compute::Reach& own = strips.reach;
  const compute::Reach planes = strips.box_planes(rule.steps[2] + 1);
  // Few voxels are weighed, so the least that it costs is to pass over the others.
  queue.run(anatomy_program(), "weigh_lesions", strips.blocks(1.25, 1), compute::table_of(std::vector{rule}),
            displacement.whole, displacement.finest(), displacement.lattices(), sources.atlas_priors,
            images.ventricles, images.white_sums, images.white_shares, own, reads(strips.table, own),
            reads(sources.seen, own), writes(flags, own), planes, reads(images.corrected, planes),
            reads(sources.appearance, planes));
  return queue.download<std::uint32_t>(flags);
}

}  // namespace mixel::stages
