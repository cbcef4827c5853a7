#include "pipeline/anatomy.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/cortex.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/fit/priors.hpp"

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

void expect_maps(engine::ResultMemory& memory, const engine::Brain& brain, const PipelineOptions& options) {
  memory.expect_downloads(brain.strips.count() * STRIP *
                          (engine::collected_bytes(options.model, brain.channels()) + 2 +
                           (wants_parcels(options) ? 2 : 0) + (options.keep_thickness ? 2 : 0)));
}

AnatomyFit::AnatomyFit(const stages::Subject& subject, const engine::Selection& mask, Findings findings,
                       const PipelineOptions& options, engine::ResultMemory& memory, const Context& context)
    : subject_(subject),
      mask_(mask),
      findings_(std::move(findings)),
      options_(options),
      model_(model_options(options, findings_)),
      memory_(memory),
      context_(context),
      laying_out_(context.queue.workers().start([&mask] { return model::lay_out(mask.bits); })) {}

bool AnatomyFit::has_t1() const { return std::ranges::count(findings_.contrasts, Contrast::t1) > 0; }

DeviceImage AnatomyFit::begin(const registration::Deformation& coarse) {
  Queue& queue = context_.queue;
  std::vector<double> zeros;
  std::ranges::transform(findings_.levels, std::back_inserter(zeros), stages::zero_of);
  engine::Brain brain = engine::gather_brain(queue, laying_out_.get(), subject_.channels, {}, model_, zeros);
  const model::Layout& layout = *brain.layout;
  const ops::Strips& strips = brain.strips;
  expect_maps(memory_, brain, options_);
  context_.timeline.end_stage("gather");

  if (subject_.lesions || !options_.find_lesions)
    marks_ = stages::given_lesions(queue, layout, subject_.lesions);
  seen_ = stages::seen_in_mask(queue, strips, std::exchange(findings_.classes.seen, {}));
  brain.priors = strips.packed(ScalarType::uint8, Atlas::prior_count);
  stages::make_priors(queue, strips, {seen_, has_t1(), {}, marks_ ? marks_->bits : DeviceImage()},
                      brain.priors);
  engine::Run& run =
      run_.emplace(queue, brain, stages::anatomical_model(findings_.contrasts), model_, context_.timeline);
  run.em().thin_out(early_thinning(layout, has_t1(), model_));
  // The last fit gets at least half of the rounds that the user allows.
  run.converge(std::clamp(model_.iterations / 2, 1, first_rounds), 0.005, {0.4, 0.55});

  appearance_ = stages::appearance_of(queue, run, findings_.contrasts);
  if (!marks_ && findings_.lesions)
    marks_ = stages::carry_over(findings_.lesions->marks, *findings_.lesions->layout, layout);
  if (!marks_) {
    marks_ = stages::find_lesions(
        queue,
        {brain, run.em().fit(), findings_.contrasts, findings_.levels, findings_.sighting.labelling, seen_,
         appearance_, context_.atlas().priors, coarse},
        subject_.unseen);
  }
  // Left as they look, lesions would pass for ventricles or cortex. What was given may be a tumour, of which
  // the atlas knows nothing.
  stages::paint_over(queue, marks_->lesions, subject_.lesions ? image::unknown : float{Atlas::wm},
                     appearance_);
  stages::paint_over(queue, stages::in_box(layout, mask_.gaps), image::unknown, appearance_);
  context_.timeline.end_stage("lesions");
  return appearance_;
}

Converged AnatomyFit::converge(const registration::Deformation& fine, bool keep_seen) {
  Queue& queue = context_.queue;
  engine::Run& run = run_.value();
  const engine::Brain& brain = run.brain();
  const DeviceImage places = stages::sample_atlas(queue, brain.strips, context_.atlas(), fine, brain.priors);
  stages::make_priors(queue, brain.strips, {seen_, has_t1(), std::move(appearance_), marks_->bits},
                      brain.priors);
  if (!keep_seen) seen_ = {};
  context_.timeline.end_stage("register");

  if (early_thinning(*brain.layout, has_t1(), model_) > 1)
    run.converge(settling_rounds, model_.tolerance, {0.7, 0.75});
  run.em().thin_out(1);
  run.converge(model_.iterations, model_.tolerance, {0.75, 0.9});
  return {run.checkpoint(), places, seen_, findings_.classes.contenders};
}

}  // namespace mixel::pipeline
