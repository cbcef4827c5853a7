#include "pipeline/analysis.hpp"

#include <algorithm>
#include <utility>

#include "model/warnings.hpp"
#include "network/network.hpp"
#include "pipeline/cortex.hpp"
#include "pipeline/steps.hpp"
#include "stages/correct/mask.hpp"
#include "stages/cortex/means.hpp"
#include "stages/find/blanks.hpp"
#include "stages/find/unexplained.hpp"
#include "stages/judge/limits.hpp"
#include "stages/judge/verdict.hpp"
#include "stages/lesions/filling.hpp"
#include "stages/lesions/given.hpp"
#include "stages/lesions/inventory.hpp"
#include "stages/register/atlas_registration.hpp"
#include "stages/standard_space.hpp"

namespace mixel::pipeline {

namespace {

Groundwork first_look(const Input& given, const PipelineOptions& options, const Context& context) {
  const stages::Subject subject(given, context.queue.workers());
  const stages::Scan scan(context.queue, subject.channels[0],
                          context.atlas || (!given.mask && options.mask != MaskMode::nonzero));
  const bool wants_networks =
      context.atlas || (!given.mask && stages::needs_sighting(options.mask, scan.surveyed));
  return {subject, scan, wants_networks && stages::may_show_brain(scan)};
}

stages::Corrections corrections_of(const Input& given, const Context& context) {
  if (!given.corrections) return {};
  if (!context.atlas) stages::refuse_corrections_without_atlas();
  return stages::read_corrections(given.channels[0].grid, *given.corrections, context.atlas().atlas->regions);
}

}  // namespace

Analysis::Analysis(const Input& given, const PipelineOptions& options, const Context& context)
    : given_(given),
      options_(options),
      context_(context),
      queue_(context.queue),
      memory_(queue_, given.channels[0].grid, context.atlas ? 3 : 1),
      work_(first_look(given, options, context)),
      corrections_(corrections_of(given, context)) {}

Analysis::Analysis(Kept& earlier, const Input& given, const PipelineOptions& options, const Context& context)
    : given_(given),
      options_(options),
      context_(context),
      queue_(context.queue),
      memory_(queue_, given.channels[0].grid, 3),
      work_(earlier.work),
      corrections_(corrections_of(given, context)),
      kept_(&earlier) {}

Result Analysis::run(std::optional<Kept>* kept) {
  decide(work_.runs_networks ? find_brain(work_.scan, context_) : std::nullopt);
  if (work_.plan->uses_atlas) {
    if (const std::optional<Outcome> outcome = fit_anatomy(kept)) return deliver(*outcome);
    work_.plan->give_up_atlas({"its tissues do not lie as a human brain's do", true});
    // The labeller's masses mean nothing in such an image.
    work_.selection->put_back(std::exchange(work_.unexplained, {}));
  }
  Result result = deliver(fit_by_intensity());
  if (!is_unrecognised_t2(result)) return result;
  work_.plan->recognise(Contrast::t2, options_);
  return deliver(fit_by_intensity());
}

const Plan& Analysis::decide(std::optional<stages::Sighting> sighting) {
  work_.sighting = std::move(sighting);
  work_.plan.emplace(given_, options_, work_.scan.surveyed, work_.sighting ? &*work_.sighting : nullptr);
  context_.timeline.end_stage("find");
  choose_mask();
  align();
  return *work_.plan;
}

std::unique_ptr<AnatomyFit> Analysis::start_fit(bool may_refit) {
  gather_findings();
  std::unique_ptr<AnatomyFit> fit = new_fit();
  // The classes take room on the device, and only another fit would read them.
  if (!may_refit && corrections_.empty()) work_.classes = {};
  return fit;
}

std::unique_ptr<AnatomyFit> Analysis::new_fit() {
  return std::make_unique<AnatomyFit>(
      work_.subject, *work_.selection,
      Findings{*work_.sighting, work_.contrasts, work_.levels, work_.classes, work_.lesions}, options_,
      memory_, context_);
}

std::optional<Outcome> Analysis::fit_anatomy(std::optional<Kept>* kept) {
  std::unique_ptr<AnatomyFit> fit = start_fit(kept != nullptr);
  const stages::AtlasViews& atlas = context_.atlas();
  context_.timeline.report("registering", 0.05);
  const registration::Deformation coarse = stages::register_coarsely(
      queue_, atlas, {{work_.sighting->labelling, work_.subject.grid()}}, work_.sighting->pose.to_subject);
  context_.timeline.end_stage("register");
  std::vector<stages::VisitMap> appearance{{fit->begin(coarse), work_.subject.grid()}};
  context_.timeline.report("registering", 0.55);
  const auto deformation = stages::register_finely(queue_, atlas, appearance, coarse);
  if (!deformation) return std::nullopt;
  work_.registered = {coarse, *deformation, {}};
  if (wants_parcels(options_))
    work_.registered.folds = stages::register_folds(queue_, atlas, appearance, *deformation);
  appearance.clear();
  work_.lesions = fit->lesions();
  if (kept != nullptr) kept_ = &kept->emplace(Kept{work_});
  return conclude(std::move(fit), work_.registered);
}

Outcome Analysis::conclude(std::unique_ptr<AnatomyFit> fit, const Registered& registered) {
  // The fit's own images leave the device before the naming needs room.
  Converged converged = converge(std::move(fit), registered);
  return name_anatomy(std::move(converged), work_, registered, corrections_, options_, context_);
}

Converged Analysis::converge(std::unique_ptr<AnatomyFit> fit, const Registered& registered) {
  std::vector<model::Run> turned;
  if (!corrections_.empty()) {
    turned = stages::correct_mask(corrections_, work_.levels, work_.subject, *work_.selection);
    work_.unexplained = stages::uncorrected_runs(work_.unexplained, corrections_, work_.subject.grid());
  }
  if (kept_ != nullptr && kept_->fit && kept_->turned == turned) {
    expect_maps(memory_, kept_->fit->fit.brain, options_);
    return *kept_->fit;
  }
  if (kept_ != nullptr) kept_->fit.reset();
  if (fit && !turned.empty()) {
    work_.lesions = fit->lesions();
    fit.reset();
  }
  if (!fit) {
    fit = new_fit();
    fit->begin(registered.coarse);
  }
  Converged converged = fit->converge(registered.fine, kept_ != nullptr || wants_parcels(options_));
  if (kept_ != nullptr) {
    kept_->turned = std::move(turned);
    kept_->fit = converged;
  }
  return converged;
}

void Analysis::choose_mask() {
  if (work_.plan->mask) {
    stages::FoundMask found = stages::find_mask(queue_, *work_.plan->mask, options_.mask, work_.scan,
                                                work_.sighting ? &*work_.sighting : nullptr);
    work_.selection = std::move(found.selection);
    work_.about_mask = std::move(found.about);
  } else {
    work_.selection.emplace(queue_, engine::given_mask(queue_, work_.scan.voxels, work_.subject.mask));
    work_.given_mask = work_.selection->bits;
  }
  work_.selection->drop_non_finite(queue_, work_.scan.voxels,
                                   work_.plan->mask != stages::MaskMethod::nonzero);
  if (work_.plan->is_head &&
      (work_.plan->mask == stages::MaskMethod::by_network || (work_.given_mask && work_.plan->uses_atlas)))
    work_.selection->leave_out(stages::blanks_in(queue_, work_.selection->bits, work_.scan, *work_.sighting));
  if (work_.given_mask && work_.plan->uses_atlas && !work_.plan->is_head)
    work_.about_mask.notices =
        stages::trim_to_stripped(queue_, *work_.selection, work_.scan, *work_.sighting);
  context_.timeline.end_stage("mask");
}

void Analysis::align() {
  if (work_.plan->uses_atlas && options_.model.estimate_bias)
    work_.gains = stages::slice_gains(queue_, work_.scan.voxels.view(), *work_.sighting);
  if (work_.gains) work_.subject.level_slices(*work_.gains);
  work_.subject.add_further_channels(queue_, given_, work_.selection->bits, options_.align,
                                     options_.align || context_.atlas);
  context_.timeline.end_stage("align");
}

void Analysis::gather_findings() {
  work_.contrasts = {work_.plan->contrast};
  work_.levels = {work_.sighting->levels};
  for (std::size_t c = 1; c < work_.subject.channels.size(); ++c) {
    work_.levels.push_back(stages::tissue_levels(
        work_.sighting->summaries,
        stages::values_at(queue_, work_.sighting->summaries, work_.subject.channels[c])));
    work_.contrasts.push_back(stages::contrast_of(work_.levels.back()));
  }
  // The labeller sees lesions best in a FLAIR, as it was acquired.
  stages::FlairLabellings labellings;
  const std::size_t flair = std::ranges::find(work_.contrasts, Contrast::flair) - work_.contrasts.begin();
  if (flair < work_.contrasts.size() && options_.find_lesions && !work_.subject.lesions) {
    std::optional<stages::Scan> further;
    if (flair > 0) further.emplace(queue_, work_.subject.originals[flair], true);
    labellings = stages::label_flair(queue_, work_.scan, *work_.sighting, further ? &*further : nullptr);
  }
  work_.unexplained = stages::find_unexplained(
      queue_,
      {work_.subject.channels[0].view(), work_.sighting->levels, work_.sighting->labelling, labellings,
       labellings.view ? work_.levels[flair].gm : 0},
      work_.selection->bits, work_.subject.lesions);
  work_.selection->leave_out(work_.unexplained);
  work_.classes =
      stages::gather_classes(queue_, work_.sighting->labelling,
                             work_.sighting->surroundings < stages::Surroundings::rim, labellings);
  if (work_.subject.lesions) doubt_lesions();
  context_.timeline.end_stage("find");
}

void Analysis::doubt_lesions() {
  std::vector<DeviceImage> labellings;
  for (std::size_t c = 0; c < work_.levels.size(); ++c) {
    // In a T1 of thick slices, true lesions look healthy too.
    const double slice_mm = std::ranges::max(work_.subject.originals[c].grid.spacing_mm);
    if (work_.contrasts[c] == Contrast::t1 && slice_mm > judge::thin_slice_mm) continue;
    labellings.push_back(
        c == 0 ? work_.sighting->labelling
               : stages::label_further(queue_, *work_.sighting, {queue_, work_.subject.originals[c], true}));
  }
  work_.about_lesions =
      stages::doubt_given_lesions(queue_, work_.subject.lesions, work_.selection->bits, labellings);
}

Outcome Analysis::fit_by_intensity() {
  if (!corrections_.empty()) stages::refuse_corrections_without_atlas();
  if (work_.subject.lesions) doubt_lesions();
  Options model = options_.model;
  model.contrast = work_.plan->contrast;
  std::optional<model::BitMask> lesions;
  if (work_.subject.lesions)
    lesions = stages::given_in_mask(queue_, work_.subject.lesions, work_.selection->bits);
  Outcome outcome{fit_tissues(model::lay_out(work_.selection->bits, lesions ? &*lesions : nullptr),
                              work_.subject.channels, work_.subject.priors, model, memory_, context_)};
  if (lesions) outcome.lesions = stages::shares_of_given(outcome.fitted.brain.strips, *lesions);
  return outcome;
}

/// The networks know only human brains. In any other, a T2 shows by what lies outermost.
bool Analysis::is_unrecognised_t2(const Result& result) const {
  return context_.atlas && !options_.contrast && work_.plan->contrast == Contrast::t1 &&
         std::ranges::count(result.notices, "wm_at_surface", &Notice::code) > 0;
}

void Analysis::add_contrasts(Result& result) const {
  result.contrasts = work_.contrasts.empty() ? std::vector{work_.plan->contrast} : work_.contrasts;
  result.contrasts[0] = work_.plan->contrast;
  for (std::size_t c = result.contrasts.size(); c < given_.channels.size(); ++c)
    result.contrasts.push_back(stages::contrast_of(result.classes, c));
}

judge::Evidence Analysis::evidence_of(const Outcome& outcome, const Result& result) const {
  judge::Evidence evidence{outcome.fitted,
                           result,
                           {},
                           outcome.lesions,
                           work_.plan->is_head,
                           work_.given_mask ? &*work_.given_mask : nullptr};
  for (std::size_t c = 0; c < work_.subject.channels.size(); ++c) {
    judge::Channel& channel =
        evidence.channels.emplace_back(judge::Channel{work_.subject.channels[c], work_.subject.originals[c]});
    if (c > 0) channel.unseen = &work_.subject.unseen[c];
    if (outcome.named) channel.levels = work_.levels[c];
  }
  if (!outcome.named) return evidence;
  evidence.channels[0].blank = stages::blank_value(work_.scan, *work_.sighting);
  evidence.atlas = context_.atlas().atlas.get();
  evidence.atlas_tissues = context_.atlas().tissues;
  evidence.deformation = outcome.deformation;
  evidence.labelling = work_.sighting->labelling;
  evidence.unexplained = work_.unexplained;
  return evidence;
}

Result Analysis::describe(const Outcome& outcome) const {
  Result result = engine::describe(outcome.fitted);
  add_contrasts(result);
  result.extracted = work_.about_mask.extracted;
  if (given_.corrections) result.corrected_voxels = corrections_.size();
  return result;
}

Result Analysis::preview() {
  const Outcome outcome = conclude(nullptr, work_.registered);
  Result result = describe(outcome);
  collect(outcome, result);
  add_decisions(outcome, result);
  return result;
}

/// Brings an outcome to the host, and judges it. The host measures the verdict's samples while the maps
/// come down.
Result Analysis::deliver(const Outcome& outcome) {
  Result result = describe(outcome);
  const judge::Evidence evidence = evidence_of(outcome, result);
  const judge::Examination examination(queue_, evidence);
  auto measures = queue_.workers().start([&] { return examination.measure(); });
  context_.timeline.end_stage("judge");
  collect(outcome, result);
  add_decisions(outcome, result);
  result.quality = judge::verdict_on(examination, measures.get());
  context_.timeline.end_stage("judge");
  return result;
}

void Analysis::collect(const Outcome& outcome, Result& result) {
  const engine::Brain& brain = outcome.fitted.brain;
  queue_.yield_memory();
  stages::DescribedLesions described;
  engine::Tasks tasks;
  if (outcome.named) {
    const stages::AtlasViews& atlas = context_.atlas();
    tasks = stages::collect_names(queue_, *atlas.atlas, *brain.layout, *outcome.named, memory_,
                                  result.anatomy.emplace());
    if (outcome.thickness) {
      result.anatomy->thickness = stages::collect_thickness(queue_, *atlas.atlas, brain, *outcome.thickness,
                                                            *result.anatomy, memory_);
    }
    if (work_.plan->is_head) {
      tasks.push_back(queue_.workers().start([&] {
        result.anatomy->intracranial_ml =
            work_.sighting->cavity_ml +
            stages::cavity_beyond_view_ml(atlas, outcome.deformation.affine_to_subject, result.grid);
      }));
    }
  }
  if (outcome.lesions) {
    tasks.push_back(queue_.workers().start([&, shares = memory_.download<std::uint8_t>(outcome.lesions)] {
      described = stages::describe_lesions(brain, shares, memory_.take_map(2));
    }));
  }
  await(engine::collect(queue_, outcome.fitted, options_.model, memory_, result));
  await(std::move(tasks));
  if (outcome.lesions) add_lesions(std::move(described), outcome, result);
  context_.timeline.end_stage("collect");
  if (!outcome.named || !options_.keep_standard_space) return;
  result.anatomy->standard_space =
      stages::standard_space(queue_, *context_.atlas().atlas, outcome.deformation, outcome.fitted,
                             result.anatomy->thickness ? outcome.thickness->maps : DeviceImage());
  context_.timeline.end_stage("standard space");
}

void Analysis::add_lesions(stages::DescribedLesions described, const Outcome& outcome, Result& result) {
  std::vector<Lesion>& each = result.lesions.emplace(std::move(described.lesions)).parts;
  if (!result.anatomy) return;
  stages::place_in_atlas(queue_, outcome.deformation, each);
  queue_.workers().for_each(each.size(), [&](std::size_t k) {
    each[k].site = stages::site_of(described.parts[k], result.grid, result.anatomy->labels);
  });
}

/// Adds what was decided for the subject and done to its images, with the notices in the order in which
/// they arose.
void Analysis::add_decisions(const Outcome& outcome, Result& result) const {
  add_notices(result, work_.plan->notices);
  for (const Notice& notice : work_.about_mask.notices) {
    // The atlas tells better than the mask's faces how much lies beyond the view.
    if (!outcome.named || notice.code != "brain_cut_off") engine::add_notice(result, notice);
  }
  add_notices(result, work_.subject.notices);
  if (work_.about_lesions) engine::add_notice(result, *work_.about_lesions);
  if (options_.keep_thickness && !(result.anatomy && result.anatomy->thickness)) {
    const char* const otherwise =
        result.anatomy ? "too little cortex was found" : "the cortex cannot be found without the atlas";
    engine::add_notice(result, thickness_withheld(outcome.against_thickness.value_or(otherwise)));
  }
  add_notices(result, model::warnings_about(result, *outcome.fitted.brain.layout,
                                            work_.selection->non_finite_voxels));
  if (outcome.lesions && !outcome.named) stages::add_lesions_to_white(result);

  result.alignments = work_.subject.alignments;
  if (work_.runs_networks) result.network = {network::built_in_name, network::built_in_version};
  if (options_.keep_filled && result.lesions)
    result.lesions->filled = stages::with_lesions_filled(work_.subject.channels[0].view(), result);
  if (!work_.unexplained.empty()) stages::add_unexplained(work_.unexplained, work_.subject.channels, result);
  if (!work_.gains) return;
  if (!result.bias.empty()) result.bias[0] = work_.gains->applied_to(result.bias[0], 0);
  if (options_.keep_filled && result.lesions)
    result.lesions->filled = work_.gains->applied_to(result.lesions->filled, work_.gains->zero);
}

}  // namespace mixel::pipeline
