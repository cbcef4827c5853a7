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
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

using registration::Extent;

/// Of the tissues' variance inside the brain. Nested shells reach 0.33, and real brains 0.65 or more.
constexpr double least_likeness = 0.42;
/// Without a T1 the atlas has guided the tissues, which raises those two to over 0.6 and over 0.8.
constexpr double least_guided_likeness = 0.74;

/// Rounds of the EM before the atlas is placed, while it anchors the field and before all blocks take
/// part, and of the registration on each lattice. Twice as many gain 0.001 in Dice.
constexpr int first_rounds = 4;
constexpr int anchored_rounds = 3;
constexpr int settling_rounds = 3;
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
        views_(*context.views),
        model_(model_options(options, bearings)),
        run_(context.solver, input, anatomical_model(bearings.contrasts), model_, workers_, context.timeline),
        layout_(*run_.brain().layout),
        deformation_(std::make_shared<registration::Deformation>(bearings.deformation)),
        priors_(run_.blank_priors()),
        blank_box_(workers_.ahead([this] { return support::large_vector<float>(box_of(layout_).voxels()); })),
        blank_structures_(blank_map()),
        blank_lesions_(blank_map()) {
    if (input.lesions) lesions_ = given_lesions(*input.lesions, layout_, workers_);
    if (!input.lesions && !options.find_lesions) lesions_.emplace();
  }

  /// The whole brain's shape, from a first fit of the tissues. Returns whether it is the atlas's.
  bool register_roughly() {
    if (bearings_.displaced) {
      sample();
      use_priors();
    }
    run_.em().thin_out(early_thinning());
    run_.converge(rounds_at_most(first_rounds), 0.01, {0.2, 0.3});
    context_.timeline.report("registering", 0.3);
    appearance_ = {box_of(layout_), blank_box_.get()};
    look();
    const image::Volume coarse = shrunk_for(views_.tissues_at_3_mm.grid, appearance_, workers_);
    const image::Volume& tissues = views_.tissues_at_3_mm;
    if (bearings_.displaced) {
      refine(coarse, tissues, Extent::whole, rounds_at_3_mm);
    } else {
      const image::Volume coarser = shrunk_for(views_.tissues_at_6_mm.grid, coarse, workers_);
      *deformation_ = registration::Deformation(brain_affine(coarser));
      auto at_3_mm = workers_.ahead([&] { return on_lattice_of(tissues, coarse); });
      refine(coarser, views_.tissues_at_6_mm, Extent::whole, rounds_at_6_mm);
      deformation_->refine(*context_.registration, {at_3_mm.get(), tissues}, Extent::whole, rounds_at_3_mm);
    }
    const double likeness = likeness_to_atlas(coarse, atlas_, *deformation_, workers_);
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
        refine(appearance_, views_.tissues_at_3_mm, Extent::whole, rounds_at_3_mm);
    }
    refine(appearance_, views_.deep_tissues, Extent::part, deep_rounds);
    context_.timeline.end_stage("register");
  }

  Result finish() {
    const model::Packed<std::int32_t> places = run_.blank_places();
    sample(places);
    if (searches_lesions()) {
      for (const auto& [index, shade] : hidden_) appearance_.values[index] = shade;
      lesions_ = search_lesions(run_, bearings_.contrasts, appearance_, priors_, guidance(), workers_);
      context_.timeline.end_stage("lesions");
    }
    use_priors();
    if (early_thinning() > 1) run_.converge(settling_rounds, model_.tolerance, {0.7, 0.75});
    run_.em().thin_out(1);
    run_.converge(model_.iterations, model_.tolerance, {0.75, 0.9});
    const model::Maps& maps = run_.make_maps();
    auto anatomy = workers_.ahead([&] {
      return name_structures(atlas_, places, layout_, maps, blank_structures_.get(), options_.keep_parcels,
                             workers_);
    });
    Result result = run_.result();
    context_.timeline.report("naming structures", 0.9);
    if (input_.lesions || options_.find_lesions)
      result.lesions = describe_lesions(run_.brain(), maps, blank_lesions_.get(), workers_);
    result.anatomy = anatomy.get();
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

  /// A part of a large brain tells the early rounds enough. Without a T1 their maps are registered, and with
  /// few rounds they may be the last.
  int early_thinning() const {
    constexpr std::size_t plenty_of_blocks = 2000;
    const bool may_thin =
        has_t1() && model_.iterations >= 2 * (first_rounds + anchored_rounds + settling_rounds);
    return may_thin && layout_.blocks.size() >= plenty_of_blocks ? 4 : 1;
  }

  std::future<std::vector<std::uint8_t>> blank_map() const {
    return workers_.ahead([this] { return support::large_vector<std::uint8_t>(layout_.grid.voxels()); });
  }

  void look() {
    update_appearance(run_, bearings_.contrasts, workers_, appearance_);
    if (!input_.lesions) return;
    // What was given may be a tumour, of which the atlas knows nothing.
    for (const std::size_t index : lesions_->lesions) appearance_.values[index] = image::unknown;
  }

  /// The placement followed the scalp too; this follows the brain alone.
  image::Affine brain_affine(const image::Volume& brain) const {
    const image::Affine& start = deformation_->affine_to_subject();
    const image::Volume volume = on_lattice_of(views_.tissues_at_6_mm, brain);
    const registration::AffineFitter fitter(*context_.registration, views_.tissue_points, volume);
    return start * fitter.fit(image::Affine::Identity(), registration::Freedom::affine, 6).to_volume;
  }

  image::Volume on_lattice_of(const image::Volume& tissues, const image::Volume& brain) const {
    return subject_on(tissues.grid, brain, layout_.grid, deformation_->affine_to_subject(), workers_);
  }

  void refine(const image::Volume& brain, const image::Volume& tissues, Extent extent, int rounds) {
    deformation_->refine(*context_.registration, {on_lattice_of(tissues, brain), tissues}, extent, rounds);
  }

  bool has_t1() const { return std::ranges::count(bearings_.contrasts, Contrast::t1) > 0; }
  double guidance() const { return has_t1() ? 0 : guidance_without_t1; }
  bool searches_lesions() const { return options_.find_lesions && !input_.lesions; }

  void sample(const model::Packed<std::int32_t>& places = {}) {
    sample_priors(*deformation_, layout_, guidance(), context_, priors_, places);
    context_.timeline.end_stage("priors");
  }

  void use_priors() {
    if (lesions_) impose(*lesions_, layout_, priors_, workers_);
    run_.em().use_atlas(priors_);
  }

  const Input& input_;
  const Bearings& bearings_;
  const Atlas& atlas_;
  const PipelineOptions& options_;
  const Context& context_;
  const support::Workers& workers_;
  const AtlasViews& views_;
  const Options model_;
  engine::Run run_;
  const model::Layout& layout_;
  std::shared_ptr<registration::Deformation> deformation_;
  model::Packed<std::uint8_t> priors_;
  /// Their page faults take as long as several rounds on a GPU. From this thread's heap, they would make it
  /// shrink after each run, and its smaller blocks fault again.
  std::future<std::vector<float>> blank_box_;
  std::future<std::vector<std::uint8_t>> blank_structures_;
  std::future<std::vector<std::uint8_t>> blank_lesions_;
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
