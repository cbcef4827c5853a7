#include "pipeline/visits.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <string>

#include "ops/fill.hpp"
#include "ops/kernels.hpp"
#include "ops/resample.hpp"
#include "pipeline/analysis.hpp"
#include "pipeline/comparison.hpp"
#include "pipeline/cortex.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/steps.hpp"
#include "registration/kernels.hpp"
#include "stages/change/consensus.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {
namespace {

/// Calls `step(visit)`, and names the visit in an InputError.
template <class Step>
void for_visit(std::size_t v, const Step& step) {
  try {
    step(v);
  } catch (const InputError& error) {
    throw InputError(error.code(), visit_name(v) + ": " + error.what());
  }
}

/// On a GPU, two thirds of a visit's time is the host's, so the visits overlap on threads of their own. On an
/// H100 that saves a seventh. It needs room for all of their images at once.
bool can_overlap(const Queue& queue, const std::vector<Input>& visits) {
  constexpr std::size_t bytes_for_visit = std::size_t{512} << 20;
  constexpr std::size_t bytes_for_voxel = 64;
  std::size_t bytes = 0;
  for (const Input& visit : visits) {
    bytes += bytes_for_visit;
    for (const ImageView& image : visit.channels)
      bytes += bytes_for_voxel * std::max(image.grid.voxels(), visit.channels[0].grid.voxels());
  }
  return queue.leaves_host_idle() && queue.workers().threads() > 1 &&
         bytes < queue.device().arena().capacity();
}

InputError no_brain() {
  return {"no_brain_in_visit",
          "No human brain was recognised in the first image, so no change can be measured."};
}

/// The visits' analyses, side by side. They share the network's priors, and so the mask, and the atlas's
/// registration. Each has its own intensities, bias field and lesions.
class JointFit {
 public:
  JointFit(const std::vector<Input>& given, const PipelineOptions& options, const Context& context)
      : given_(given),
        options_(options),
        context_(context),
        queue_(context.queue),
        overlaps_(can_overlap(queue_, given)),
        unheard_{.cancel = queue_.workers().cancel},
        analyses_(given.size()),
        images_(given.size()),
        fits_(given.size()),
        tissues_(given.size()) {
    // The caller hears only of the visit on its own thread.
    for (std::size_t v = 0; v < given.size(); ++v)
      contexts_.push_back(
          {queue_, overlaps_ && v > 0 ? timelines_.emplace_back(unheard_) : context.timeline, context.atlas});
  }

  Change run() {
    std::vector<stages::Located> located = locate();
    const stages::Midway midway(queue_, located);
    context_.timeline.end_stage("align");
    label(std::move(located), midway);
    each({0.3, 0.35}, [&](std::size_t v) { start_fit(v); });
    // Two people are refused as such, before the atlas can fail on their mean.
    Comparison comparison(queue_, images_, midway, options_.find_lesions);
    context_.timeline.end_stage("compare");
    Change change = fit(midway);
    share_cavity(change);
    context_.timeline.narrow_to(0.85, 1);
    comparison.finish(tissues_, context_.timeline, change);
    return change;
  }

 private:
  /// Takes each visit through a step, which fills that part of the progress.
  template <class Step>
  void each(engine::Stretch stretch, Step step) {
    const std::size_t in_turn = overlaps_ ? 1 : given_.size();
    engine::Tasks others;
    for (std::size_t v = in_turn; v < given_.size(); ++v)
      others.push_back(queue_.workers().start([v, &step] { for_visit(v, step); }));
    const auto done_at = [&](std::size_t v) {
      return std::lerp(stretch.from, stretch.to, double(v) / double(in_turn));
    };
    for (std::size_t v = 0; v < in_turn; ++v) {
      context_.timeline.narrow_to(done_at(v), done_at(v + 1));
      for_visit(v, step);
    }
    await(std::move(others));
  }

  std::vector<stages::Located> locate() {
    std::vector<stages::Located> located(given_.size());
    each({0, 0.05}, [&](std::size_t v) {
      contexts_[v].timeline.report("finding the brain", 0);
      analyses_[v] = std::make_unique<Analysis>(given_[v], options_, contexts_[v]);
      const stages::Scan& scan = analyses_[v]->scan();
      std::optional<stages::Located> found;
      if (stages::may_show_brain(scan)) found = stages::locate_brain(queue_, scan);
      if (!found) throw no_brain();
      located[v] = std::move(*found);
    });
    context_.timeline.end_stage("find");
    return located;
  }

  void label(std::vector<stages::Located> located, const stages::Midway& midway) {
    std::vector<DeviceImage> labellings(given_.size());
    each({0.05, 0.25}, [&](std::size_t v) {
      contexts_[v].timeline.report("finding the brain", 0);
      stages::Pose& pose = located[v].pose;
      pose.to_subject = midway.to_visits[v] * midway.from_mni;
      images_[v].labelling = stages::label(queue_, analyses_[v]->scan(), located[v].overview, pose);
      labellings[v] = images_[v].labelling;
    });
    labellings = stages::shared_labellings(queue_, labellings);
    each({0.25, 0.3}, [&](std::size_t v) {
      Analysis& analysis = *analyses_[v];
      const Plan& plan = analysis.decide(
          stages::sighting_of(queue_, analysis.scan(), std::move(located[v]), std::move(labellings[v])));
      const auto objection = std::ranges::find(plan.notices, "atlas_does_not_fit", &Notice::code);
      if (objection != plan.notices.end()) {
        throw InputError("atlas_does_not_fit", objection->message.substr(0, objection->message.find(". ")) +
                                                   ". No change can be measured without it.");
      }
      images_[v].is_head = plan.is_head;
    });
  }

  void start_fit(std::size_t v) {
    Analysis& analysis = *analyses_[v];
    fits_[v] = analysis.start_fit();
    for (std::size_t c = 0; c < given_[v].channels.size(); ++c) {
      const ImageView& image = given_[v].channels[c];
      if (std::ranges::min(image.grid.size) < 2) continue;
      // The subject's copy of a further image has lost its patches of 0, which in a FLAIR may be the
      // ventricles.
      images_[v].images.push_back(
          {analysis.contrasts()[c],
           c == 0 ? analysis.subject().channels[0]
                  : ops::scan_of({image.data, image.type, analysis.subject().originals[c].grid}),
           analysis.levels()[c], (c == 0 ? analysis.scan().surveyed : stages::survey(image)).background});
    }
  }

  Change fit(const stages::Midway& midway) {
    std::vector<stages::VisitMap> maps;
    maps.reserve(analyses_.size());
    for (const std::unique_ptr<Analysis>& analysis : analyses_)
      maps.push_back(
          {analysis->sighting().labelling, analysis->subject().grid(), midway.to_visits[maps.size()]});
    const auto of_visit = [&](const registration::Deformation& shared, std::size_t v) {
      return registration::Deformation{midway.to_visits[v] * shared.affine_to_subject, shared.displacement};
    };
    const registration::Deformation coarse =
        stages::register_coarsely(queue_, context_.atlas(), maps, midway.from_mni);
    context_.timeline.end_stage("register");
    each({0.35, 0.55}, [&](std::size_t v) { maps[v].map = fits_[v]->begin(of_visit(coarse, v)); });
    const auto fine = stages::register_finely(queue_, context_.atlas(), maps, coarse);
    if (!fine)
      throw InputError("atlas_does_not_fit", "The visits' tissues do not lie as a human brain's do.");
    stages::Folds folds;
    if (wants_parcels(options_)) folds = stages::register_folds(queue_, context_.atlas(), maps, *fine);
    maps.clear();

    Change change{std::vector<Visit>(given_.size()), midway.cells};
    each({0.55, 0.85}, [&](std::size_t v) {
      const Outcome outcome =
          analyses_[v]->conclude(std::move(fits_[v]), {of_visit(coarse, v), of_visit(*fine, v), folds});
      tissues_[v] = tissues_of(outcome.fitted, midway.cells, midway.to_visits[v]);
      change.visits[v].result = analyses_[v]->deliver(outcome);
      analyses_[v].reset();
    });
    return change;
  }

  DeviceImage tissues_of(const engine::Fitted& fit, const Grid& cells, const image::Affine& to_visit) const {
    const DeviceImage box = ops::zeros(queue_, stages::box_of(*fit.brain.layout));
    stages::paint(queue_, fit.brain, fit.outcome.fit,
                  {.paint = shared::PAINT_FRACTIONS, .fractions = fit.maps.fractions}, box);
    return ops::resample(queue_, box, cells, {.to_source = to_visit});
  }

  /// The skull of an adult does not change, so its best measure is the mean of the visits that show it.
  static void share_cavity(Change& change) {
    double sum = 0;
    int count = 0;
    for (const Visit& visit : change.visits) {
      sum += visit.result.anatomy->intracranial_ml.value_or(0);
      count += int(visit.result.anatomy->intracranial_ml.has_value());
    }
    if (count == 0) return;
    for (Visit& visit : change.visits) visit.result.anatomy->intracranial_ml = sum / count;
  }

  const std::vector<Input>& given_;
  const PipelineOptions& options_;
  const Context& context_;
  Queue& queue_;
  const bool overlaps_;
  const Control unheard_;
  std::deque<engine::Timeline> timelines_;
  std::vector<Context> contexts_;
  std::vector<std::unique_ptr<Analysis>> analyses_;
  std::vector<VisitImages> images_;
  std::vector<std::unique_ptr<AnatomyFit>> fits_;
  std::vector<DeviceImage> tissues_;
};

}  // namespace

void check_visits(const std::vector<Input>& visits, const PipelineOptions& options) {
  if (visits.size() < 2 || visits.size() > most_visits) {
    throw InputError("visit_count", "Change is measured over 2 to " + std::to_string(most_visits) +
                                        " visits, but the count is " + std::to_string(visits.size()) + '.');
  }
  const auto check = [&](std::size_t v) {
    stages::check_subject(visits[v], options.model);
    if (!options.wants_atlas(!visits[v].priors.empty()))
      throw InputError("change_needs_atlas",
                       "Measuring change needs an atlas, three classes and no priors of your own.");
  };
  for (std::size_t v = 0; v < visits.size(); ++v) for_visit(v, check);
}

Change measure_change(const std::vector<Input>& visits, const PipelineOptions& options,
                      const Context& context) {
  compute::Device& device = context.queue.device();
  context.timeline.report("preparing", 0);
  for (const Input& visit : visits) prepare(device, options, visit.channels.size(), false);
  device.prepare(stages::visits_program());
  device.prepare(registration::group_program());
  context.timeline.skip_stage();
  return JointFit(visits, options, context).run();
}

}  // namespace mixel::pipeline
