#include "pipeline/anatomy.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/cortex.hpp"
#include "stages/correct/forcing.hpp"
#include "stages/cortex/shades.hpp"
#include "stages/fit/anatomical_model.hpp"
#include "stages/fit/appearance.hpp"
#include "stages/fit/priors.hpp"

namespace mixel::pipeline {
namespace {

/// Rounds of the EM under the network's priors alone, and then before all blocks take part.
constexpr int first_rounds = 4;
constexpr int settling_rounds = 3;
/// A correction reaches one voxel farther through the MRF with each of these, and with the final E-step.
constexpr int sweeps_after_forcing = 2;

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
  memory_.expect_downloads(strips.count() * STRIP *
                           (engine::collected_bytes(model_, brain.channels()) + 2 +
                            (wants_parcels(options_) ? 2 : 0) + (options_.keep_thickness ? 2 : 0)));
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
  if (!marks_) marks_ = findings_.lesions;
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

Outcome AnatomyFit::finish(const Registered& registered, const stages::Corrections& corrections) {
  const registration::Deformation& deformation = registered.fine;
  Queue& queue = context_.queue;
  engine::Timeline& timeline = context_.timeline;
  const stages::AtlasViews& atlas = context_.atlas();
  engine::Run& run = run_.value();
  const engine::Brain& brain = run.brain();
  const DeviceImage places = stages::sample_atlas(queue, brain.strips, atlas, deformation, brain.priors);
  stages::make_priors(queue, brain.strips, {seen_, has_t1(), std::move(appearance_), marks_->bits},
                      brain.priors);
  if (!wants_parcels(options_)) seen_ = {};
  timeline.end_stage("register");

  if (early_thinning(*brain.layout, has_t1(), model_) > 1)
    run.converge(settling_rounds, model_.tolerance, {0.7, 0.75});
  run.em().thin_out(1);
  run.converge(model_.iterations, model_.tolerance, {0.75, 0.9});
  // A corrected voxel seldom looks like its tissue, so it is forced only once the parameters are found.
  forced_ = stages::forced_regions(brain.strips, corrections, atlas.atlas->regions);
  if (forced_) {
    stages::force_priors(queue, brain.strips, forced_, atlas.vote.values<shared::Vote>()[0], brain.priors);
    run.em().settle(sweeps_after_forcing);
  }
  Outcome outcome{.fitted = run.classify(), .deformation = deformation};

  timeline.report("naming structures", 0.9);
  outcome.named =
      stages::name_voxels(queue,
                          {brain.strips, outcome.fitted.maps, places, findings_.sighting.labelling,
                           findings_.classes.contenders, atlas.vote, atlas.territories, forced_},
                          wants_parcels(options_));
  const int of_lesions = atlas.atlas->regions.codes[PART_REGIONS][0].structure;
  if (subject_.lesions || options_.find_lesions ||
      std::ranges::count(corrections, of_lesions, &stages::Correction::code) > 0)
    outcome.lesions = outcome.named->lesions;
  timeline.end_stage("structures");
  if (wants_parcels(options_)) study_cortex(places, registered.folds, outcome);
  return outcome;
}

void AnatomyFit::study_cortex(const DeviceImage& places, const stages::Folds& folds, Outcome& outcome) {
  Queue& queue = context_.queue;
  const stages::AtlasViews& atlas = context_.atlas();
  const ops::Strips& strips = outcome.fitted.brain.strips;
  stages::Named& named = outcome.named.value();
  std::optional<int> t1;
  if (has_t1()) t1 = int(std::ranges::find(findings_.contrasts, Contrast::t1) - findings_.contrasts.begin());
  const stages::CortexBox box(strips);
  const auto places_in = [&](const registration::Displacement& hemisphere) {
    return stages::sample_atlas(queue, strips, atlas, {outcome.deformation.affine_to_subject, hemisphere},
                                {});
  };
  stages::Cortex cortex;
  cortex.ribbon = stages::paint_ribbon(queue, box,
                                       {stages::cortex_shades(queue, outcome.fitted, t1),
                                        outcome.fitted.maps.fractions,
                                        std::exchange(seen_, {}),
                                        named.cortex,
                                        places,
                                        {places_in(folds[0]), places_in(folds[1])},
                                        atlas.vote,
                                        atlas.roles,
                                        atlas.territories,
                                        forced_});
  cortex.feet = stages::spread_feet(queue, box, stages::seed_feet(queue, box, cortex.ribbon));
  stages::vote_parcels(queue, box, cortex, atlas.vote, stages::unparcelled_region(atlas.atlas->regions),
                       named);
  if (options_.keep_thickness)
    outcome.against_thickness = objection_to_thickness(subject_, t1, outcome.fitted.outcome);
  if (options_.keep_thickness && !outcome.against_thickness) {
    outcome.thickness = stages::pool_columns(queue, box, cortex, stages::measure_columns(queue, box, cortex),
                                             named.cortex, options_.keep_standard_space);
  }
  context_.timeline.end_stage("cortex");
}

}  // namespace mixel::pipeline
