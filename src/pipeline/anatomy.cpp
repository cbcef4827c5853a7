#include "pipeline/anatomy.hpp"

#include <algorithm>
#include <future>

#include "stages/fit/anatomical_model.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/fit/priors.hpp"
#include "stages/lesions/marks.hpp"
#include "stages/register/atlas_registration.hpp"

namespace mixel::pipeline {
namespace {

/// Rounds of the EM under the network's priors alone, and then before all blocks take part.
constexpr int first_rounds = 4;
constexpr int settling_rounds = 3;

Options model_options(const PipelineOptions& options, const Findings& findings) {
  Options model = options.model;
  model.contrast = findings.contrasts[0];
  if (!model.start_means.empty()) return model;
  for (const stages::TissueLevels& levels : findings.levels)
    model.start_means.insert(model.start_means.end(), {levels.csf, levels.gm, levels.wm});
  return model;
}

/// A part of a large brain tells the early rounds enough. Without a T1 their maps are registered, and with
/// few rounds they may be the last.
int early_thinning(const model::Layout& layout, bool has_t1, const Options& model) {
  constexpr std::size_t plenty_of_blocks = 2000;
  const bool may_thin = has_t1 && model.iterations >= 2 * (first_rounds + settling_rounds) + 2;
  return may_thin && layout.blocks.size() >= plenty_of_blocks ? 4 : 1;
}

}  // namespace

std::optional<Outcome> fit_anatomy(const stages::Subject& subject, const engine::Selection& mask,
                                   Findings findings, const PipelineOptions& options,
                                   engine::ResultMemory& memory, const Context& context) {
  Queue& queue = context.queue;
  engine::Timeline& timeline = context.timeline;
  const Options model = model_options(options, findings);
  const auto has = [&](Contrast contrast) { return std::ranges::count(findings.contrasts, contrast) > 0; };
  const stages::AtlasViews& atlas = context.atlas();

  // The host lays the mask out while the device registers.
  timeline.report("registering", 0.05);
  auto laying_out = queue.workers().start([&] { return model::lay_out(mask.bits); });
  const registration::Deformation coarse =
      stages::register_coarsely(queue, atlas, findings.sighting, subject.grid());
  timeline.end_stage("register");

  std::vector<double> zeros;
  std::ranges::transform(findings.levels, std::back_inserter(zeros), stages::zero_of);
  engine::Brain brain = engine::gather_brain(queue, laying_out.get(), subject.channels, {}, model, zeros);
  const model::Layout& layout = *brain.layout;
  const ops::Strips& strips = brain.strips;
  memory.expect_downloads(
      strips.count() * STRIP *
      (engine::collected_bytes(model, brain.channels()) + (options.keep_parcels ? 4 : 2)));
  timeline.end_stage("gather");

  // The first fit is under the network's priors alone. The last gets at least half of the rounds that the
  // user allows.
  std::optional<stages::LesionMarks> marks;
  if (subject.lesions || !options.find_lesions) marks = stages::given_lesions(queue, layout, subject.lesions);
  DeviceImage seen = stages::seen_in_mask(queue, strips, std::exchange(findings.classes.seen, {}));
  brain.priors = strips.packed(ScalarType::uint8, Atlas::prior_count);
  stages::make_priors(queue, strips, {seen, has(Contrast::t1), {}, marks ? marks->bits : DeviceImage()},
                      brain.priors);
  engine::Run run(queue, brain, stages::anatomical_model(findings.contrasts), model, timeline);
  const int thinning = early_thinning(layout, has(Contrast::t1), model);
  run.em().thin_out(thinning);
  run.converge(std::clamp(model.iterations / 2, 1, first_rounds), 0.005, {0.4, 0.55});

  DeviceImage appearance = stages::appearance_of(queue, run, findings.contrasts);
  if (!marks) {
    marks = stages::find_lesions(queue,
                                 {brain, run.em().fit(), findings.contrasts, findings.levels,
                                  findings.sighting.labelling, seen, appearance, atlas.priors, coarse},
                                 subject.unseen);
  }
  // Left as they look, lesions would pass for ventricles or cortex. What was given may be a tumour, of which
  // the atlas knows nothing.
  stages::paint_over(queue, marks->lesions, subject.lesions ? image::unknown : float{Atlas::wm}, appearance);
  stages::paint_over(queue, stages::in_box(layout, mask.gaps), image::unknown, appearance);
  timeline.end_stage("lesions");

  timeline.report("registering", 0.55);
  const auto deformation = stages::register_finely(queue, atlas, appearance, subject.grid(), coarse);
  if (!deformation) return std::nullopt;
  const DeviceImage places = stages::sample_atlas(queue, strips, atlas, *deformation, brain.priors);
  stages::make_priors(queue, strips, {std::move(seen), has(Contrast::t1), std::move(appearance), marks->bits},
                      brain.priors);
  timeline.end_stage("register");

  if (thinning > 1) run.converge(settling_rounds, model.tolerance, {0.7, 0.75});
  run.em().thin_out(1);
  run.converge(model.iterations, model.tolerance, {0.75, 0.9});
  Outcome outcome{.fitted = run.classify(), .deformation = *deformation};

  timeline.report("naming structures", 0.9);
  outcome.named = stages::name_voxels(queue,
                                      {strips, outcome.fitted.maps, places, findings.sighting.labelling,
                                       findings.classes.contenders, atlas.vote, atlas.territories},
                                      options.keep_parcels);
  if (subject.lesions || options.find_lesions) outcome.lesions = outcome.named->lesions;
  timeline.end_stage("structures");
  return outcome;
}

}  // namespace mixel::pipeline
