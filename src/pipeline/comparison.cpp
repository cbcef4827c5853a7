#include "pipeline/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "ops/blend.hpp"
#include "ops/blur.hpp"
#include "ops/resample.hpp"
#include "ops/shrink.hpp"
#include "pipeline/likeness.hpp"
#include "pipeline/steps.hpp"
#include "stages/change/consensus.hpp"
#include "stages/change/cortex_change.hpp"
#include "stages/change/lesion_change.hpp"
#include "stages/change/volumes.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {
namespace {

using registration::Group;

/// A stiff field follows the scanner's distortion and the brain's shrinking, but does not swallow a lesion.
constexpr registration::Stiffness stiff{0.25, 30};
constexpr int stiff_steps = 2;
/// A supple one reads 85% of a change in a hippocampus. Its gain is all but free, because any shading that
/// the gain leaves is taken for a shift: with 200 times this stiffness, a real rescan differed by 0.8% and
/// not 0.3%.
constexpr registration::Stiffness supple{0.003, 0.02};
constexpr int most_steps = 8;

}  // namespace

Comparison::Comparison(Queue& queue, const std::vector<VisitImages>& visits, const stages::Midway& midway,
                       bool with_lesions)
    : queue_(queue),
      visits_(visits),
      midway_(midway),
      with_lesions_(with_lesions),
      contrast_(shared_contrast(visits, {Contrast::t1, Contrast::t2, Contrast::flair, Contrast::pd})),
      brain_(brain_region()),
      group_(queue, midway.cells, members_of(0, visits.size(), contrast_, midway.to_visits)) {
  group_.fit_affines(brain_);
  skulls_ = fit_skulls();
  group_.deform(brain_, stiff, stiff_steps);
  check_one_person(group_, contrast_);
  for (std::size_t v = 0; v < visits.size(); ++v)
    pairs_.push_back(with_lesions && v > 0 ? pair_to_subtract(v) : std::nullopt);
}

void Comparison::finish(const std::vector<DeviceImage>& tissues, engine::Timeline& timeline, Change& change) {
  timeline.report("comparing the visits", 0);
  engine::Tasks subtractions;
  for (std::size_t v = 0; v < visits_.size(); ++v) {
    if (!pairs_[v]) continue;
    subtractions.push_back(queue_.workers().start([&, v] {
      change.visits[v].lesions = stages::lesion_changes(*pairs_[v], change.visits[v - 1].result,
                                                        change.visits[v].result, queue_.workers());
    }));
  }
  const double surface_ml = add_surface(tissues) / step_at_surface();
  group_.deform(brain_, supple, most_steps);
  change.contrast = contrast_;
  std::vector<stages::RegisteredVisit> registered;
  for (std::size_t v = 0; v < visits_.size(); ++v) {
    Visit& visit = change.visits[v];
    const registration::Member& member = group_.members()[v];
    visit.from_midway = image::orientation_of(stages::rigid_part(member.to_scan));
    if (skulls_[v])
      visit.drift_percent =
          100 * (skulls_[v]->linear().determinant() / skulls_[0]->linear().determinant() - 1);
    registered.push_back({visit.result, member, skulls_[v],
                          group_.findings()[v].looks[SURFACE_LOOK] * surface_ml,
                          group_.findings()[v].looks[SQUARE_LOOK]});
  }
  timeline.report("measuring the change", 0.8);
  const stages::Likeness likeness = judge_likeness(visits_, change);
  auto volumes = stages::volume_changes(queue_, midway_.cells, registered, likeness);
  for (std::size_t v = 0; v < visits_.size(); ++v) change.visits[v].volumes = std::move(volumes[v]);
  stages::add_cortex_changes(change, likeness, queue_.workers());
  timeline.end_stage("compare");
  await(std::move(subtractions));
  timeline.end_stage("subtract");
  if (with_lesions_) tell_of_missing_lesions(change);
}

/// The mean over the visits of a weighing of their classes, in the midway world.
DeviceImage Comparison::mean_map(const stages::Weighing& weighing) const {
  std::vector<DeviceImage> maps;
  maps.reserve(visits_.size());
  for (const VisitImages& visit : visits_)
    maps.push_back(stages::weigh_classes(queue_, visit.labelling, weighing));
  DeviceImage mean = ops::mean_of(queue_, maps);
  mean.grid =
      image::grid_of(mean.grid.size, midway_.to_visits[0].inverse() * image::voxel_to_world(mean.grid));
  return mean;
}

/// The cavity is blurred by 3 mm, so that its share tells how deep a place lies. This region ends 2.5 mm
/// inside.
registration::Region Comparison::brain_region() const {
  stages::Weighing in_cavity{.added = 1};
  in_cavity.weights[network::outside] = -1;
  const DeviceImage depth =
      ops::resample(queue_, ops::blur_by(queue_, mean_map(in_cavity), {8, 8, 8}), midway_.cells);
  return registration::region_of(queue_, depth, 0.8F, 2, -INFINITY);
}

/// The visits from `first` to `end`, as their images of that contrast or as the network sees their tissues.
std::vector<registration::Member> Comparison::members_of(std::size_t first, std::size_t end,
                                                         std::optional<Contrast> contrast,
                                                         const std::vector<image::Affine>& to_visits) const {
  std::vector<registration::Member> members;
  for (std::size_t v = first; v < end; ++v) {
    const VisitImages& visit = visits_[v];
    if (!contrast) {
      members.push_back(
          {stages::weigh_classes(queue_, visit.labelling, stages::template_shades()), to_visits[v], -1, 2});
      continue;
    }
    const auto& [own, scan, levels, background] = visit.of(contrast);
    members.push_back({scan, to_visits[v], float(stages::zero_of(levels)),
                       float(std::max(levels.gm, levels.wm)), float(background.value_or(0)),
                       background && !visit.is_head && own != Contrast::flair});
  }
  return members;
}

/// The skull is the layer from 2 to 8 mm outside the cavity, above the eyes and the muscles of the neck.
std::vector<std::optional<image::Affine>> Comparison::fit_skulls() const {
  constexpr double lowest_mm = -15;
  constexpr double least_ml = 100;
  // Rescans reach 0.87. With its fat suppressed in only one scan, a skull reached 0.68 and gave a false
  // scale.
  constexpr double least_skull_likeness = 0.8;
  std::vector<std::optional<image::Affine>> skulls(visits_.size());
  if (!contrast_ || !std::ranges::all_of(visits_, &VisitImages::is_head)) return skulls;
  Group group = group_;
  group.fit_affines(registration::region_of(queue_, brain_.depth, 0.003F, 0.2F, lowest_mm));
  const auto shows_it = [&](const Group::Finding& finding) {
    return finding.cells * midway_.cells.voxel_ml() >= least_ml && finding.likeness >= least_skull_likeness;
  };
  if (!std::ranges::all_of(group.findings(), shows_it)) return skulls;
  std::ranges::transform(group.members(), skulls.begin(), &registration::Member::to_scan);
  return skulls;
}

/// That visit and the one before, if they have images of one contrast that match.
std::optional<stages::RegisteredPair> Comparison::pair_to_subtract(std::size_t v) const {
  const auto contrast = shared_contrast(std::span(visits_).subspan(v - 1, 2),
                                        {Contrast::flair, Contrast::t2, Contrast::pd, Contrast::t1});
  if (!contrast) return std::nullopt;
  // A further image lies only roughly as its visit's first does, and two visits may be finer than a third.
  std::optional<Group> pair;
  if (contrast != contrast_ || visits_.size() > 2) {
    std::vector<image::Affine> to_visits;
    for (const registration::Member& member : group_.members()) to_visits.push_back(member.to_scan);
    pair.emplace(queue_, midway_.cells, members_of(v - 1, v + 1, contrast, to_visits));
    pair->fit_affines(brain_);
    pair->deform(brain_, stiff, stiff_steps);
    if (!have_same_folds(*pair, contrast)) return std::nullopt;
  }
  return stages::RegisteredPair(queue_, pair ? *pair : group_, *contrast);
}

/// Gives the group the cortex's surface, and returns its integral in ml.
double Comparison::add_surface(const std::vector<DeviceImage>& tissues) {
  stages::Weighing is_cortex;
  is_cortex.weights[network::cortex] = 1;
  const DeviceImage density = stages::surface_density(
      queue_, ops::mean_of(queue_, tissues),
      ops::resample(queue_, mean_map(is_cortex), midway_.cells, {.gain = 8, .high = 1}));
  group_.set_surface(density);
  const DeviceImage coarse = ops::shrink(queue_, density, 9);
  const std::vector<float> means = queue_.download<float>(coarse);
  return std::accumulate(means.begin(), means.end(), 0.0) * coarse.grid.voxel_ml();
}

/// How much a cell's intensity changes, in the group's units, if its CSF becomes GM.
double Comparison::step_at_surface() const {
  double sum = 0;
  for (std::size_t v = 0; v < visits_.size(); ++v) {
    const stages::TissueLevels& levels = visits_[v].of(contrast_).levels;
    const registration::Member& member = group_.members()[v];
    sum += (contrast_ ? levels.gm - levels.csf : 1) / (member.one - member.zero);
  }
  return sum / static_cast<double>(visits_.size());
}

}  // namespace mixel::pipeline
