#include "pipeline/analysis.hpp"

#include <algorithm>
#include <utility>

#include "model/warnings.hpp"
#include "network/network.hpp"
#include "pipeline/cortex.hpp"
#include "pipeline/steps.hpp"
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

Analysis::Analysis(const Input& given, const PipelineOptions& options, const Context& context)
    : given_(given),
      options_(options),
      context_(context),
      queue_(context.queue),
      subject_(given, queue_.workers()),
      memory_(queue_, subject_.grid(), context.atlas ? 3 : 1),
      scan_(queue_, subject_.channels[0],
            context.atlas || (!given.mask && options.mask != MaskMode::nonzero)),
      runs_networks_(
          (context.atlas || (!given.mask && stages::needs_sighting(options.mask, scan_.surveyed))) &&
          stages::may_show_brain(scan_)) {}

Result Analysis::run() {
  decide(runs_networks_ ? find_brain(scan_, context_) : std::nullopt);
  if (plan_->uses_atlas) {
    if (const std::optional<Outcome> outcome = fit_anatomy()) return deliver(*outcome);
    plan_->give_up_atlas({"its tissues do not lie as a human brain's do", true});
    // The labeller's masses mean nothing in such an image.
    selection_->put_back(std::exchange(unexplained_, {}));
  }
  Result result = deliver(fit_by_intensity());
  if (!is_unrecognised_t2(result)) return result;
  plan_->recognise(Contrast::t2, options_);
  return deliver(fit_by_intensity());
}

const Plan& Analysis::decide(std::optional<stages::Sighting> sighting) {
  sighting_ = std::move(sighting);
  plan_.emplace(given_, options_, scan_.surveyed, sighting_ ? &*sighting_ : nullptr);
  context_.timeline.end_stage("find");
  choose_mask();
  align();
  return *plan_;
}

std::unique_ptr<AnatomyFit> Analysis::start_fit() {
  return std::make_unique<AnatomyFit>(subject_, *selection_, findings(), options_, memory_, context_);
}

std::optional<Outcome> Analysis::fit_anatomy() {
  const std::unique_ptr<AnatomyFit> fit = start_fit();
  const stages::AtlasViews& atlas = context_.atlas();
  context_.timeline.report("registering", 0.05);
  const registration::Deformation coarse = stages::register_coarsely(
      queue_, atlas, {{sighting_->labelling, subject_.grid()}}, sighting_->pose.to_subject);
  context_.timeline.end_stage("register");
  std::vector<stages::VisitMap> appearance{{fit->begin(coarse), subject_.grid()}};
  context_.timeline.report("registering", 0.55);
  const auto deformation = stages::register_finely(queue_, atlas, appearance, coarse);
  if (!deformation) return std::nullopt;
  registration::Displacement folds;
  if (wants_parcels(options_)) folds = stages::register_folds(queue_, atlas, appearance, *deformation);
  appearance.clear();
  return fit->finish(*deformation, folds);
}

void Analysis::choose_mask() {
  if (plan_->mask) {
    stages::FoundMask found =
        stages::find_mask(queue_, *plan_->mask, options_.mask, scan_, sighting_ ? &*sighting_ : nullptr);
    selection_ = std::move(found.selection);
    about_mask_ = std::move(found.about);
  } else {
    selection_.emplace(queue_, engine::given_mask(queue_, scan_.voxels, subject_.mask));
    given_mask_ = selection_->bits;
  }
  selection_->drop_non_finite(queue_, scan_.voxels, plan_->mask != stages::MaskMethod::nonzero);
  if (plan_->is_head && (plan_->mask == stages::MaskMethod::by_network || (given_mask_ && plan_->uses_atlas)))
    selection_->leave_out(stages::blanks_in(queue_, selection_->bits, scan_, *sighting_));
  if (given_mask_ && plan_->uses_atlas && !plan_->is_head)
    about_mask_.notices = stages::trim_to_stripped(queue_, *selection_, scan_, *sighting_);
  context_.timeline.end_stage("mask");
}

void Analysis::align() {
  if (plan_->uses_atlas && options_.model.estimate_bias)
    gains_ = stages::slice_gains(queue_, scan_.voxels.view(), *sighting_);
  if (gains_) subject_.level_slices(*gains_);
  subject_.add_further_channels(queue_, given_, selection_->bits, options_.align,
                                options_.align || context_.atlas);
  context_.timeline.end_stage("align");
}

Findings Analysis::findings() {
  Findings found{*sighting_, {plan_->contrast}, {sighting_->levels}};
  for (std::size_t c = 1; c < subject_.channels.size(); ++c) {
    found.levels.push_back(stages::tissue_levels(
        sighting_->summaries, stages::values_at(queue_, sighting_->summaries, subject_.channels[c])));
    found.contrasts.push_back(stages::contrast_of(found.levels.back()));
  }
  contrasts_ = found.contrasts;
  levels_ = found.levels;
  // The labeller sees lesions best in a FLAIR, as it was acquired.
  stages::FlairLabellings labellings;
  const std::size_t flair = std::ranges::find(contrasts_, Contrast::flair) - contrasts_.begin();
  if (flair < contrasts_.size() && options_.find_lesions && !subject_.lesions) {
    std::optional<stages::Scan> further;
    if (flair > 0) further.emplace(queue_, subject_.originals[flair], true);
    labellings = stages::label_flair(queue_, scan_, *sighting_, further ? &*further : nullptr);
  }
  unexplained_ =
      stages::find_unexplained(queue_,
                               {subject_.channels[0].view(), sighting_->levels, sighting_->labelling,
                                labellings, labellings.view ? found.levels[flair].gm : 0},
                               selection_->bits, subject_.lesions);
  selection_->leave_out(unexplained_);
  found.classes = stages::gather_classes(queue_, sighting_->labelling,
                                         sighting_->surroundings < stages::Surroundings::rim, labellings);
  context_.timeline.end_stage("find");
  return found;
}

void Analysis::doubt_lesions() {
  std::vector<DeviceImage> labellings;
  for (std::size_t c = 0; c < levels_.size(); ++c) {
    // In a T1 of thick slices, true lesions look healthy too.
    const double slice_mm = std::ranges::max(subject_.originals[c].grid.spacing_mm);
    if (contrasts_[c] == Contrast::t1 && slice_mm > judge::thin_slice_mm) continue;
    labellings.push_back(
        c == 0 ? sighting_->labelling
               : stages::label_further(queue_, *sighting_, {queue_, subject_.originals[c], true}));
  }
  about_lesions_ = stages::doubt_given_lesions(queue_, subject_.lesions, selection_->bits, labellings);
}

Outcome Analysis::fit_by_intensity() {
  Options model = options_.model;
  model.contrast = plan_->contrast;
  std::optional<model::BitMask> lesions;
  if (subject_.lesions) lesions = stages::given_in_mask(queue_, subject_.lesions, selection_->bits);
  Outcome outcome{fit_tissues(model::lay_out(selection_->bits, lesions ? &*lesions : nullptr),
                              subject_.channels, subject_.priors, model, memory_, context_)};
  if (lesions) outcome.lesions = stages::shares_of_given(outcome.fitted.brain.strips, *lesions);
  return outcome;
}

/// The networks know only human brains. In any other, a T2 shows by what lies outermost.
bool Analysis::is_unrecognised_t2(const Result& result) const {
  return context_.atlas && !options_.contrast && plan_->contrast == Contrast::t1 &&
         std::ranges::count(result.notices, "wm_at_surface", &Notice::code) > 0;
}

void Analysis::add_contrasts(Result& result) const {
  result.contrasts = contrasts_.empty() ? std::vector{plan_->contrast} : contrasts_;
  result.contrasts[0] = plan_->contrast;
  for (std::size_t c = result.contrasts.size(); c < given_.channels.size(); ++c)
    result.contrasts.push_back(stages::contrast_of(result.classes, c));
}

judge::Evidence Analysis::evidence_of(const Outcome& outcome, const Result& result) const {
  judge::Evidence evidence{outcome.fitted,  result,         {},
                           outcome.lesions, plan_->is_head, given_mask_ ? &*given_mask_ : nullptr};
  for (std::size_t c = 0; c < subject_.channels.size(); ++c) {
    judge::Channel& channel =
        evidence.channels.emplace_back(judge::Channel{subject_.channels[c], subject_.originals[c]});
    if (c > 0) channel.unseen = &subject_.unseen[c];
    if (outcome.named) channel.levels = levels_[c];
  }
  if (!outcome.named) return evidence;
  evidence.channels[0].blank = stages::blank_value(scan_, *sighting_);
  evidence.atlas = context_.atlas().atlas.get();
  evidence.atlas_tissues = context_.atlas().tissues;
  evidence.deformation = outcome.deformation;
  evidence.labelling = sighting_->labelling;
  evidence.unexplained = unexplained_;
  return evidence;
}

/// Brings an outcome to the host, and judges it. The host measures the verdict's samples while the maps
/// come down.
Result Analysis::deliver(const Outcome& outcome) {
  Result result = engine::describe(outcome.fitted);
  add_contrasts(result);
  result.extracted = about_mask_.extracted;
  if (subject_.lesions) doubt_lesions();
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
    if (plan_->is_head) {
      tasks.push_back(queue_.workers().start([&] {
        result.anatomy->intracranial_ml =
            sighting_->cavity_ml +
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
  add_notices(result, plan_->notices);
  for (const Notice& notice : about_mask_.notices) {
    // The atlas tells better than the mask's faces how much lies beyond the view.
    if (!outcome.named || notice.code != "brain_cut_off") engine::add_notice(result, notice);
  }
  add_notices(result, subject_.notices);
  if (about_lesions_) engine::add_notice(result, *about_lesions_);
  if (options_.keep_thickness && !(result.anatomy && result.anatomy->thickness)) {
    const char* const otherwise =
        result.anatomy ? "too little cortex was found" : "the cortex cannot be found without the atlas";
    engine::add_notice(result, thickness_withheld(outcome.against_thickness.value_or(otherwise)));
  }
  add_notices(result,
              model::warnings_about(result, *outcome.fitted.brain.layout, selection_->non_finite_voxels));
  if (outcome.lesions && !outcome.named) stages::add_lesions_to_white(result);

  result.alignments = subject_.alignments;
  if (runs_networks_) result.network = {network::built_in_name, network::built_in_version};
  if (options_.keep_filled && result.lesions)
    result.lesions->filled = stages::with_lesions_filled(subject_.channels[0].view(), result);
  if (!unexplained_.empty()) stages::add_unexplained(unexplained_, subject_.channels, result);
  if (!gains_) return;
  if (!result.bias.empty()) result.bias[0] = gains_->applied_to(result.bias[0], 0);
  if (options_.keep_filled && result.lesions)
    result.lesions->filled = gains_->applied_to(result.lesions->filled, gains_->zero);
}

}  // namespace mixel::pipeline
