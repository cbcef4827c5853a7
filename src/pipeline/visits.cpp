#include "pipeline/visits.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "ops/fill.hpp"
#include "ops/kernels.hpp"
#include "ops/resample.hpp"
#include "pipeline/analysis.hpp"
#include "pipeline/comparison.hpp"
#include "pipeline/pipeline.hpp"
#include "registration/kernels.hpp"
#include "stages/change/consensus.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {
namespace {

/// Calls `step(number)` for each visit, and names the visit in an InputError.
template <class Step>
void for_each_visit(std::size_t count, Step step) {
  for (std::size_t v = 0; v < count; ++v) {
    try {
      step(v);
    } catch (const InputError& error) {
      throw InputError(error.code(), "Visit " + std::to_string(v + 1) + ": " + error.what());
    }
  }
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
      : given_(given), options_(options), context_(context), queue_(context.queue), fitted_(given.size()) {}

  Change run() {
    std::vector<stages::Located> located = locate();
    const stages::Midway midway(queue_, located);
    context_.timeline.end_stage("align");
    label(std::move(located), midway);
    Change change = fit(midway);
    share_cavity(change);
    context_.timeline.narrow_to(0.75, 1);
    compare_visits(fitted_, midway, options_.find_lesions, context_, change);
    return change;
  }

 private:
  /// The visits share that part of the progress.
  template <class Step>
  void each(engine::Stretch stretch, Step step) {
    const double length = (stretch.to - stretch.from) / static_cast<double>(given_.size());
    for_each_visit(given_.size(), [&](std::size_t v) {
      const double from = stretch.from + length * static_cast<double>(v);
      context_.timeline.narrow_to(from, from + length);
      step(v);
    });
  }

  std::vector<stages::Located> locate() {
    std::vector<stages::Located> located;
    each({0, 0.05}, [&](std::size_t v) {
      context_.timeline.report("finding the brain", 0);
      const stages::Scan& scan =
          analyses_.emplace_back(std::make_unique<Analysis>(given_[v], options_, context_))->scan();
      std::optional<stages::Located> found;
      if (stages::may_show_brain(scan)) found = stages::locate_brain(queue_, scan);
      if (!found) throw no_brain();
      located.push_back(std::move(*found));
    });
    context_.timeline.end_stage("find");
    return located;
  }

  void label(std::vector<stages::Located> located, const stages::Midway& midway) {
    std::vector<DeviceImage> labellings;
    each({0.05, 0.25}, [&](std::size_t v) {
      context_.timeline.report("finding the brain", 0);
      stages::Pose& pose = located[v].pose;
      pose.to_subject = midway.to_visits[v] * midway.from_mni;
      fitted_[v].labelling = stages::label(queue_, analyses_[v]->scan(), located[v].overview, pose);
      labellings.push_back(fitted_[v].labelling);
    });
    labellings = stages::shared_labellings(queue_, labellings);
    each({0.25, 0.35}, [&](std::size_t v) {
      Analysis& analysis = *analyses_[v];
      const Plan& plan = analysis.decide(
          stages::sighting_of(queue_, analysis.scan(), std::move(located[v]), std::move(labellings[v])));
      const auto objection = std::ranges::find(plan.notices, "atlas_does_not_fit", &Notice::code);
      if (objection != plan.notices.end()) {
        throw InputError("atlas_does_not_fit", objection->message.substr(0, objection->message.find(". ")) +
                                                   ". No change can be measured without it.");
      }
      fitted_[v].is_head = plan.is_head;
    });
  }

  Change fit(const stages::Midway& midway) {
    std::vector<std::unique_ptr<AnatomyFit>> fits;
    std::vector<stages::VisitMap> maps;
    each({0.35, 0.4}, [&](std::size_t v) {
      fits.push_back(analyses_[v]->start_fit());
      maps.push_back(
          {analyses_[v]->sighting().labelling, analyses_[v]->subject().grid(), midway.to_visits[v]});
    });
    const auto of_visit = [&](const registration::Deformation& shared, std::size_t v) {
      return registration::Deformation{midway.to_visits[v] * shared.affine_to_subject, shared.displacement};
    };
    const registration::Deformation coarse =
        stages::register_coarsely(queue_, context_.atlas(), maps, midway.from_mni);
    context_.timeline.end_stage("register");
    each({0.4, 0.55}, [&](std::size_t v) { maps[v].map = fits[v]->begin(of_visit(coarse, v)); });
    const auto fine = stages::register_finely(queue_, context_.atlas(), maps, coarse);
    if (!fine)
      throw InputError("atlas_does_not_fit", "The visits' tissues do not lie as a human brain's do.");
    maps.clear();

    Change change{.midway = midway.cells};
    each({0.55, 0.75}, [&](std::size_t v) {
      const Outcome outcome = std::exchange(fits[v], {})->finish(of_visit(*fine, v));
      keep(v, outcome.fitted, midway);
      change.visits.push_back({analyses_[v]->deliver(outcome)});
      analyses_[v].reset();
    });
    return change;
  }

  void keep(std::size_t v, const engine::Fitted& fit, const stages::Midway& midway) {
    const Analysis& analysis = *analyses_[v];
    FittedVisit& kept = fitted_[v];
    kept.levels = analysis.levels();
    for (std::size_t c = 0; c < given_[v].channels.size(); ++c) {
      // The subject's copy of a further image has lost its patches of 0, which in a FLAIR may be the
      // ventricles.
      const ImageView& image = given_[v].channels[c];
      kept.images.push_back(
          c == 0 ? analysis.subject().channels[0]
                 : ops::scan_of({image.data, image.type, analysis.subject().originals[c].grid}));
      kept.backgrounds.push_back((c == 0 ? analysis.scan().surveyed : stages::survey(image)).background);
    }
    const DeviceImage box = ops::zeros(queue_, stages::box_of(*fit.brain.layout));
    stages::paint(queue_, fit.brain, fit.outcome.fit,
                  {.paint = shared::PAINT_FRACTIONS, .fractions = fit.maps.fractions}, box);
    kept.tissues = ops::resample(queue_, box, midway.cells, {.to_source = midway.to_visits[v]});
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
  std::vector<std::unique_ptr<Analysis>> analyses_;
  std::vector<FittedVisit> fitted_;
};

}  // namespace

void check_visits(const std::vector<Input>& visits, const PipelineOptions& options) {
  if (visits.size() < 2 || visits.size() > most_visits) {
    throw InputError("visit_count", "Change is measured over 2 to " + std::to_string(most_visits) +
                                        " visits, but the count is " + std::to_string(visits.size()) + '.');
  }
  for_each_visit(visits.size(), [&](std::size_t v) {
    stages::check_subject(visits[v], options.model);
    if (!options.wants_atlas(!visits[v].priors.empty()))
      throw InputError("change_needs_atlas",
                       "Measuring change needs an atlas, three classes and no priors of your own.");
  });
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
