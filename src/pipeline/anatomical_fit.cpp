#include "pipeline/anatomical_fit.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/run.hpp"
#include "pipeline/anatomical_model.hpp"
#include "pipeline/appearance.hpp"
#include "pipeline/atlas_registration.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/lesion_search.hpp"
#include "pipeline/lesions.hpp"
#include "pipeline/priors.hpp"
#include "pipeline/standard_space.hpp"
#include "pipeline/structures.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

/// Of the tissues' variance inside the brain. Nested shells reach 0.33, and real brains 0.65 or more.
constexpr double least_likeness = 0.42;

/// Rounds of the EM under the network's priors alone, and then before all blocks take part.
constexpr int first_rounds = 4;
constexpr int settling_rounds = 3;

Options model_options(const PipelineOptions& options, const Findings& findings) {
  Options model = options.model;
  model.contrast = findings.contrasts[0];
  if (!model.start_means.empty()) return model;
  for (const auto& [csf, gm, wm] : findings.levels)
    model.start_means.insert(model.start_means.end(), {csf, gm, wm});
  return model;
}

class AnatomicalFit {
 public:
  AnatomicalFit(const Input& input, const Findings& findings, const PipelineOptions& options,
                const Context& context)
      : input_(input),
        findings_(findings),
        atlas_(*context.views.get().atlas),
        options_(options),
        context_(context),
        workers_(context.workers),
        model_(model_options(options, findings)),
        run_(context.solver, input, anatomical_model(findings.contrasts), model_, workers_, context.timeline),
        layout_(*run_.brain().layout),
        registration_(layout_.grid, context),
        network_(findings, layout_, context),
        priors_(run_.blank_priors()),
        blank_box_(workers_.ahead([this] { return support::large_vector<float>(box_of(layout_).voxels()); })),
        blank_structures_(blank_map()),
        blank_lesions_(blank_map()) {
    if (input.lesions) lesions_ = given_lesions(*input.lesions, layout_, workers_);
    if (!input.lesions && !options.find_lesions) lesions_.emplace();
  }

  void register_coarsely() {
    context_.timeline.report("registering", 0.2);
    registration_.fit_coarsely(*findings_.first);
    context_.timeline.end_stage("register");
  }

  /// The tissues and the bias field under the network's priors alone, and the lesions that they show.
  void fit_roughly() {
    set_network_priors(network_, has_t1(), priors_, workers_);
    use_priors();
    run_.em().thin_out(early_thinning());
    // The last stage gets at least half of the rounds that the user allows.
    run_.converge(std::clamp(model_.iterations / 2, 1, first_rounds), 0.005, {0.4, 0.55});
    appearance_ = {box_of(layout_), blank_box_.get()};
    std::optional<LesionSearch> search;
    if (!lesions_) search.emplace(run_, findings_, network_, workers_, appearance_);
    update_appearance(run_, findings_.contrasts, workers_, appearance_);
    if (search) lesions_ = search->marks(appearance_, atlas_, deformation());
    context_.timeline.end_stage("lesions");
  }

  /// By the image's own tissues. Returns whether the brain is like the atlas's.
  bool register_finely() {
    context_.timeline.report("registering", 0.55);
    // Left as they look, lesions would pass for ventricles or cortex. What was given may be a tumour, of
    // which the atlas knows nothing.
    for (const std::size_t index : lesions_->lesions)
      appearance_.values[index] = input_.lesions ? image::unknown : float{Atlas::wm};
    registration_.fit_folds(appearance_);
    const double likeness = likeness_to_atlas(appearance_, atlas_, *registration_.deformation(), workers_);
    if (likeness > least_likeness) registration_.fit_deep(appearance_);
    context_.timeline.end_stage("register");
    return likeness > least_likeness;
  }

  Result finish() {
    const model::Packed<std::int32_t> places = run_.blank_places();
    sample_atlas(deformation(), layout_, context_, priors_, places);
    blend_priors(network_, has_t1(), appearance_, layout_, priors_, workers_);
    use_priors();
    if (early_thinning() > 1) run_.converge(settling_rounds, model_.tolerance, {0.7, 0.75});
    run_.em().thin_out(1);
    run_.converge(model_.iterations, model_.tolerance, {0.75, 0.9});
    const model::Maps& maps = run_.make_maps();
    auto anatomy = workers_.ahead([&] {
      return name_structures(atlas_, places, findings_.first->labelling, layout_, maps,
                             blank_structures_.get(), options_.keep_parcels, workers_);
    });
    Result result = run_.result();
    context_.timeline.report("naming structures", 0.9);
    if (input_.lesions || options_.find_lesions)
      result.lesions = describe_lesions(run_.brain(), maps, blank_lesions_.get(), workers_);
    result.anatomy = anatomy.get();
    context_.timeline.end_stage("structures");
    if (options_.keep_standard_space) {
      result.anatomy->standard_space = standard_space(atlas_, registration_.deformation(), result, workers_);
      context_.timeline.end_stage("standard space");
    }
    return result;
  }

  const registration::Deformation& deformation() const { return *registration_.deformation(); }

 private:
  /// A part of a large brain tells the early rounds enough. Without a T1 their maps are registered, and with
  /// few rounds they may be the last.
  int early_thinning() const {
    constexpr std::size_t plenty_of_blocks = 2000;
    const bool may_thin = has_t1() && model_.iterations >= 2 * (first_rounds + settling_rounds) + 2;
    return may_thin && layout_.blocks.size() >= plenty_of_blocks ? 4 : 1;
  }

  std::future<std::vector<std::uint8_t>> blank_map() const {
    return workers_.ahead([this] { return support::large_vector<std::uint8_t>(layout_.grid.voxels()); });
  }

  bool has_t1() const { return std::ranges::count(findings_.contrasts, Contrast::t1) > 0; }

  void use_priors() {
    if (lesions_) impose(*lesions_, layout_, priors_, workers_);
    run_.em().use_atlas(priors_);
    context_.timeline.end_stage("priors");
  }

  const Input& input_;
  const Findings& findings_;
  const Atlas& atlas_;
  const PipelineOptions& options_;
  const Context& context_;
  const support::Workers& workers_;
  const Options model_;
  engine::Run run_;
  const model::Layout& layout_;
  AtlasRegistration registration_;
  const NetworkMaps network_;
  model::Packed<std::uint8_t> priors_;
  /// Their page faults take as long as several rounds on a GPU. From this thread's heap, they would make it
  /// shrink after each run, and its smaller blocks fault again.
  std::future<std::vector<float>> blank_box_;
  std::future<std::vector<std::uint8_t>> blank_structures_;
  std::future<std::vector<std::uint8_t>> blank_lesions_;
  /// Unset while they may still be anywhere.
  std::optional<LesionMarks> lesions_;
  image::Volume appearance_;
};

}  // namespace

std::optional<Result> fit_anatomy(const Input& input, const Findings& findings,
                                  registration::Deformation& deformation, const PipelineOptions& options,
                                  const Context& context) {
  AnatomicalFit fit(input, findings, options, context);
  fit.register_coarsely();
  fit.fit_roughly();
  if (!fit.register_finely()) return std::nullopt;
  deformation = fit.deformation();
  return fit.finish();
}

}  // namespace mixel::pipeline
