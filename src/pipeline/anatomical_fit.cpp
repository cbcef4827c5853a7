#include "pipeline/anatomical_fit.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "engine/run.hpp"
#include "pipeline/anatomical_model.hpp"
#include "pipeline/appearance.hpp"
#include "pipeline/atlas_priors.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/lattices.hpp"
#include "pipeline/lesion_search.hpp"
#include "pipeline/lesions.hpp"
#include "pipeline/standard_space.hpp"
#include "pipeline/structures.hpp"
#include "registration/affine_fit.hpp"

namespace mixel::pipeline {
namespace {

/// Of the tissues' variance inside the brain. Nested shells reach 0.33, and real brains 0.65 or more.
constexpr double least_likeness = 0.42;
/// Without a T1 the atlas has guided the tissues, which raises those two to over 0.6 and over 0.8.
constexpr double least_guided_likeness = 0.74;

/// Rounds of the EM before the atlas is placed and while it anchors the field, and of the registration on
/// each lattice. Twice as many gain 0.001 in Dice.
constexpr int first_rounds = 4;
constexpr int anchored_rounds = 3;
constexpr int rounds_at_6_mm = 20;
constexpr int rounds_at_3_mm = 15;
constexpr int deep_rounds = 16;
/// Without a T1, GM and WM are too alike to be told apart without the template's help.
constexpr double guidance_without_t1 = 0.9;
/// More than this will have led the first registration astray.
constexpr double heavy_lesion_load_ml = 5;

Options model_options(const PipelineOptions& options, const Bearings& bearings) {
  Options model = options.model;
  model.contrast = bearings.contrasts[0];
  if (model.start_means.empty()) model.start_means = bearings.start_means;
  return model;
}

class AnatomicalFit {
 public:
  AnatomicalFit(const Input& input, const Bearings& bearings, const Atlas& atlas,
                const PipelineOptions& options, const Context& context)
      : input_(input),
        bearings_(bearings),
        atlas_(atlas),
        options_(options),
        context_(context),
        workers_(context.workers),
        model_(model_options(options, bearings)),
        run_(context.solver, input, anatomical_model(bearings.contrasts), model_, workers_, context.timeline),
        layout_(*run_.brain().layout),
        deformation_(std::make_shared<registration::Deformation>(bearings.deformation)),
        priors_(layout_.strips.size(), Atlas::prior_count) {
    if (input.lesions) lesions_ = given_lesions(*input.lesions, layout_, workers_);
    if (!input.lesions && !options.find_lesions) lesions_.emplace();
  }

  /// The whole brain's shape, from a first fit of the tissues. Returns whether it is the atlas's.
  bool register_roughly() {
    if (bearings_.displaced) {
      sample();
      use_priors();
    }
    run_.converge(rounds_at_most(first_rounds), 0.01, {0.2, 0.3});
    context_.timeline.report("registering", 0.3);
    look();
    if (!bearings_.displaced) {
      *deformation_ = registration::Deformation(brain_affine());
      refine(brain_lattice(6), rounds_at_6_mm);
    }
    refine(brain_lattice(3), rounds_at_3_mm);
    const double likeness = likeness_to_atlas(appearance_, atlas_, *deformation_, workers_);
    context_.timeline.end_stage("register");
    const bool guided = bearings_.displaced && std::ranges::count(bearings_.contrasts, Contrast::t1) == 0;
    return likeness > (guided ? least_guided_likeness : least_likeness);
  }

  /// The deep structures, from a fit in which the atlas has steadied the bias field and found the lesions.
  void register_finely() {
    sample();
    if (has_t1()) anchor_white_matter(priors_, workers_);
    use_priors();
    run_.em().widen(2);
    run_.converge(rounds_at_most(anchored_rounds), 0.005, {0.45, 0.55});
    context_.timeline.report("registering", 0.55);
    look();
    if (searches_lesions()) {
      // Left as they look, lesions would pass for ventricles or cortex.
      const std::vector<std::size_t> found =
          search_lesions(run_, bearings_.contrasts, appearance_, priors_, guidance(), workers_).lesions;
      for (const std::size_t index : found)
        hidden_.emplace_back(index, std::exchange(appearance_.values[index], Atlas::wm));
      context_.timeline.end_stage("lesions");
      if (layout_.grid.voxel_ml() * static_cast<double>(found.size()) > heavy_lesion_load_ml)
        refine(brain_lattice(3), rounds_at_3_mm);
    }
    refine(deep_lattice(), deep_rounds);
    context_.timeline.end_stage("register");
  }

  Result finish() {
    sample();
    if (searches_lesions()) {
      for (const auto& [index, shade] : hidden_) appearance_.values[index] = shade;
      lesions_ = search_lesions(run_, bearings_.contrasts, appearance_, priors_, guidance(), workers_);
      context_.timeline.end_stage("lesions");
    }
    use_priors();
    run_.converge(model_.iterations, model_.tolerance, {0.7, 0.9});
    const model::Maps& maps = run_.make_maps();
    Result result = run_.result();
    context_.timeline.report("naming structures", 0.9);
    result.anatomy = name_structures(atlas_, *deformation_, layout_, maps, options_.keep_parcels, workers_);
    if (input_.lesions || options_.find_lesions) result.lesions = describe_lesions(run_.brain(), maps);
    context_.timeline.end_stage("structures");
    if (options_.keep_standard_space) {
      result.anatomy->standard_space = standard_space(atlas_, deformation_, result, workers_);
      context_.timeline.end_stage("standard space");
    }
    return result;
  }

  const registration::Deformation& deformation() const { return *deformation_; }

 private:
  /// The last stage gets at least a third of the rounds that the user allows.
  int rounds_at_most(int rounds) const { return std::clamp(model_.iterations / 3, 1, rounds); }

  void look() {
    update_appearance(run_, bearings_.contrasts, workers_, appearance_);
    if (!input_.lesions) return;
    // What was given may be a tumour, of which the atlas knows nothing.
    for (const std::size_t index : lesions_->lesions) appearance_.values[index] = image::unknown;
  }

  /// The placement followed the scalp too; this follows the brain alone.
  image::Affine brain_affine() const {
    const image::Affine& start = deformation_->affine_to_subject();
    const image::Volume cells = atlas_on(brain_lattice(6), atlas_.tissues, workers_);
    registration::Points points;
    image::for_each_voxel(cells.grid, [&](std::size_t i, const image::Vector& place) {
      points.places.emplace_back(place.x(), place.y(), place.z(), 1);
      points.features.push_back({cells.values[i]});
    });
    const image::Volume volume = subject_on(cells.grid, appearance_, layout_.grid, start, workers_);
    const registration::AffineFitter fitter(*context_.registration, points, volume);
    return start * fitter.fit(image::Affine::Identity(), registration::Freedom::affine, 6).to_volume;
  }

  void refine(const Grid& lattice, int rounds) {
    deformation_->refine(
        *context_.registration,
        {subject_on(lattice, appearance_, layout_.grid, deformation_->affine_to_subject(), workers_),
         atlas_on(lattice, atlas_.tissues, workers_)},
        rounds, workers_);
  }

  bool has_t1() const { return std::ranges::count(bearings_.contrasts, Contrast::t1) > 0; }
  double guidance() const { return has_t1() ? 0 : guidance_without_t1; }
  bool searches_lesions() const { return options_.find_lesions && !input_.lesions; }

  void sample() {
    sample_priors(atlas_, *deformation_, layout_, guidance(), workers_, priors_);
    context_.timeline.end_stage("priors");
  }

  void use_priors() {
    if (lesions_) impose(*lesions_, layout_, priors_);
    run_.em().use_atlas(priors_);
  }

  const Input& input_;
  const Bearings& bearings_;
  const Atlas& atlas_;
  const PipelineOptions& options_;
  const Context& context_;
  const support::Workers& workers_;
  const Options model_;
  engine::Run run_;
  const model::Layout& layout_;
  std::shared_ptr<registration::Deformation> deformation_;
  model::Packed<std::uint8_t> priors_;
  /// Unset while they may still be anywhere.
  std::optional<LesionMarks> lesions_;
  image::Volume appearance_;
  /// What it held where lesions have been painted over.
  std::vector<std::pair<std::size_t, float>> hidden_;
};

}  // namespace

std::optional<Result> fit_anatomy(const Input& input, Bearings& bearings, const Atlas& atlas,
                                  const PipelineOptions& options, const Context& context) {
  AnatomicalFit fit(input, bearings, atlas, options, context);
  if (!fit.register_roughly()) return std::nullopt;
  fit.register_finely();
  bearings.deformation = fit.deformation();
  return fit.finish();
}

}  // namespace mixel::pipeline
