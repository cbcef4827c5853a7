#include "pipeline/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include "ops/blend.hpp"
#include "ops/blur.hpp"
#include "ops/resample.hpp"
#include "ops/shrink.hpp"
#include "pipeline/likeness.hpp"
#include "pipeline/steps.hpp"
#include "stages/change/consensus.hpp"
#include "stages/change/lesion_change.hpp"
#include "stages/change/volumes.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {
namespace {

using registration::Group;

/// A stiff field follows the scanner's distortion and the brain's shrinking, but does not swallow a lesion.
constexpr registration::Stiffness stiff{0.25, 30};
constexpr int stiff_steps = 2;
/// A supple one reads 80% of a change in a hippocampus. Its gain is all but free, because any shading that
/// the gain leaves is taken for a shift: with 200 times this stiffness, a real rescan differed by 0.8% and
/// not 0.3%.
constexpr registration::Stiffness supple{0.003, 0.02};
constexpr int most_steps = 8;

class Comparison {
 public:
  Comparison(const std::vector<FittedVisit>& visits, const stages::Midway& midway, const Context& context,
             Change& change)
      : visits_(visits),
        midway_(midway),
        context_(context),
        queue_(context.queue),
        change_(change),
        brain_(brain_region()) {}

  void run(bool with_lesions) {
    context_.timeline.report("comparing the visits", 0);
    change_.contrast =
        shared_contrast(change_.visits, {Contrast::t1, Contrast::t2, Contrast::flair, Contrast::pd});
    Group group(queue_, midway_.cells, members_of(0, visits_.size(), change_.contrast, midway_.to_visits));
    group.fit_affines(brain_);
    const std::vector<std::optional<image::Affine>> skulls = fit_skulls(group);
    group.deform(brain_, stiff, stiff_steps);
    check_one_person(group, change_.contrast);
    for (std::size_t v = 0; v < visits_.size(); ++v) {
      Visit& visit = change_.visits[v];
      visit.from_midway = image::orientation_of(stages::rigid_part(group.members()[v].to_scan));
      if (skulls[v])
        visit.drift_percent =
            100 * (skulls[v]->linear().determinant() / skulls[0]->linear().determinant() - 1);
    }
    context_.timeline.end_stage("compare");

    engine::Tasks subtractions;
    for (std::size_t v = 1; with_lesions && v < visits_.size(); ++v) {
      context_.timeline.report("subtracting the visits",
                               0.3 + 0.3 * double(v - 1) / double(visits_.size() - 1));
      if (auto pair = pair_to_subtract(group, v)) {
        subtractions.push_back(queue_.workers().start([this, v, own = std::move(*pair)] {
          change_.visits[v].lesions = stages::lesion_changes(own, change_.visits[v - 1].result,
                                                             change_.visits[v].result, queue_.workers());
        }));
      }
    }
    context_.timeline.end_stage("subtract");

    context_.timeline.report("measuring the change", 0.6);
    measure(group, skulls);
    context_.timeline.end_stage("compare");
    await(std::move(subtractions));
    context_.timeline.end_stage("subtract");
  }

 private:
  /// The mean over the visits of a weighing of their classes, in the midway world.
  DeviceImage mean_map(const stages::Weighing& weighing) const {
    std::vector<DeviceImage> maps;
    for (const FittedVisit& visit : visits_)
      maps.push_back(stages::weigh_classes(queue_, visit.labelling, weighing));
    DeviceImage mean = ops::mean_of(queue_, maps);
    mean.grid =
        image::grid_of(mean.grid.size, midway_.to_visits[0].inverse() * image::voxel_to_world(mean.grid));
    return mean;
  }

  /// The cavity is blurred by 3 mm, so that its share tells how deep a place lies. This region ends 2.5 mm
  /// inside.
  registration::Region brain_region() const {
    stages::Weighing in_cavity{.added = 1};
    in_cavity.weights[network::outside] = -1;
    const DeviceImage depth =
        ops::resample(queue_, ops::blur_by(queue_, mean_map(in_cavity), {8, 8, 8}), midway_.cells);
    return registration::region_of(queue_, depth, 0.8F, 2, -INFINITY);
  }

  /// The visits from `first` to `end`, as their images of that contrast or as the network sees their tissues.
  std::vector<registration::Member> members_of(std::size_t first, std::size_t end,
                                               std::optional<Contrast> contrast,
                                               const std::vector<image::Affine>& to_visits) const {
    std::vector<registration::Member> members;
    for (std::size_t v = first; v < end; ++v) {
      const FittedVisit& visit = visits_[v];
      if (!contrast) {
        members.push_back(
            {stages::weigh_classes(queue_, visit.labelling, stages::template_shades()), to_visits[v], -1, 2});
        continue;
      }
      const std::size_t c = channel_of(change_.visits[v].result, *contrast);
      const stages::TissueLevels& levels = visit.levels[c];
      members.push_back({visit.images[c], to_visits[v], float(stages::zero_of(levels)),
                         float(std::max(levels.gm, levels.wm)), float(visit.backgrounds[c].value_or(0)),
                         visit.backgrounds[c] && contrast != Contrast::flair});
    }
    return members;
  }

  /// The skull is the layer from 2 to 8 mm outside the cavity, above the eyes and the muscles of the neck.
  std::vector<std::optional<image::Affine>> fit_skulls(Group group) const {
    constexpr double lowest_mm = -15;
    constexpr double least_ml = 100;
    // Rescans reach 0.87. With its fat suppressed in only one scan, a skull reached 0.68 and gave a false
    // scale.
    constexpr double least_skull_likeness = 0.8;
    std::vector<std::optional<image::Affine>> skulls(visits_.size());
    if (!change_.contrast || !std::ranges::all_of(visits_, &FittedVisit::is_head)) return skulls;
    group.fit_affines(registration::region_of(queue_, brain_.depth, 0.003F, 0.2F, lowest_mm));
    const auto shows_it = [&](const Group::Finding& finding) {
      return finding.cells * midway_.cells.voxel_ml() >= least_ml && finding.likeness >= least_skull_likeness;
    };
    if (!std::ranges::all_of(group.findings(), shows_it)) return skulls;
    std::ranges::transform(group.members(), skulls.begin(), &registration::Member::to_scan);
    return skulls;
  }

  /// That visit and the one before, if they share a contrast.
  std::optional<stages::RegisteredPair> pair_to_subtract(const Group& all, std::size_t v) const {
    const auto contrast = shared_contrast(std::span(change_.visits).subspan(v - 1, 2),
                                          {Contrast::flair, Contrast::t2, Contrast::pd, Contrast::t1});
    if (!contrast) return std::nullopt;
    // A further image lies only roughly as its visit's first does, and two visits may be finer than a third.
    std::optional<Group> pair;
    if (contrast != change_.contrast || visits_.size() > 2) {
      std::vector<image::Affine> to_visits;
      for (const registration::Member& member : all.members()) to_visits.push_back(member.to_scan);
      pair.emplace(queue_, midway_.cells, members_of(v - 1, v + 1, contrast, to_visits));
      pair->fit_affines(brain_);
      pair->deform(brain_, stiff, stiff_steps);
    }
    return stages::RegisteredPair(queue_, pair ? *pair : all, *contrast);
  }

  /// Gives the group the cortex's surface, and returns its integral in ml.
  double add_surface(Group& group) const {
    stages::Weighing is_cortex;
    is_cortex.weights[network::cortex] = 1;
    std::vector<DeviceImage> tissues;
    std::ranges::transform(visits_, std::back_inserter(tissues), &FittedVisit::tissues);
    const DeviceImage density = stages::surface_density(
        queue_, ops::mean_of(queue_, tissues),
        ops::resample(queue_, mean_map(is_cortex), midway_.cells, {.gain = 8, .high = 1}));
    group.set_surface(density);
    const DeviceImage coarse = ops::shrink(queue_, density, 9);
    const std::vector<float> means = queue_.download<float>(coarse);
    return std::accumulate(means.begin(), means.end(), 0.0) * coarse.grid.voxel_ml();
  }

  void measure(Group& group, const std::vector<std::optional<image::Affine>>& skulls) {
    const double surface_ml = add_surface(group);
    group.deform(brain_, supple, most_steps);
    // A shift of the surface changes the intensity by the step between CSF and GM.
    double step = change_.contrast ? 0 : 1.0 / 3;
    for (std::size_t v = 0; change_.contrast && v < visits_.size(); ++v) {
      const stages::TissueLevels& levels =
          visits_[v].levels[channel_of(change_.visits[v].result, *change_.contrast)];
      const registration::Member& member = group.members()[v];
      step += (levels.gm - levels.csf) / (member.one - member.zero) / static_cast<double>(visits_.size());
    }
    std::vector<stages::RegisteredVisit> registered;
    for (std::size_t v = 0; v < visits_.size(); ++v) {
      registered.push_back({change_.visits[v].result, group.members()[v], skulls[v],
                            group.findings()[v].looks[SURFACE_LOOK] * surface_ml / step});
    }
    auto volumes =
        stages::volume_changes(queue_, midway_.cells, registered, judge_likeness(visits_, change_));
    for (std::size_t v = 0; v < visits_.size(); ++v) change_.visits[v].volumes = std::move(volumes[v]);
  }

  const std::vector<FittedVisit>& visits_;
  const stages::Midway& midway_;
  const Context& context_;
  Queue& queue_;
  Change& change_;
  const registration::Region brain_;
};

}  // namespace

void compare_visits(const std::vector<FittedVisit>& visits, const stages::Midway& midway, bool with_lesions,
                    const Context& context, Change& change) {
  Comparison(visits, midway, context, change).run(with_lesions);
}

}  // namespace mixel::pipeline
