#include "pipeline/anatomical_fit.hpp"

#include <algorithm>
#include <memory>

#include "engine/run.hpp"
#include "pipeline/anatomical_model.hpp"
#include "pipeline/appearance.hpp"
#include "pipeline/atlas_priors.hpp"
#include "pipeline/brain_walk.hpp"
#include "pipeline/lattices.hpp"
#include "pipeline/lesions.hpp"
#include "pipeline/standard_space.hpp"
#include "pipeline/structures.hpp"
#include "registration/affine_fit.hpp"

namespace mixel::pipeline {
namespace {

/// Of the tissues' variance inside the brain. Nested shells reach 0.33, and real brains 0.65 or more.
constexpr double least_likeness = 0.42;
/// Without a T1 the atlas has guided the tissues, which raises those two to 0.52 and 0.81.
constexpr double least_guided_likeness = 0.62;

Options model_options(const PipelineOptions& options, const Bearings& bearings) {
  Options model = options.model;
  model.contrast = bearings.contrasts[0];
  if (model.start_means.empty()) model.start_means = bearings.start_means;
  return model;
}

std::vector<std::uint8_t> above_half(const ImageView& image) {
  std::vector<std::uint8_t> mask(image.grid.voxels());
  image.visit([&](const auto* voxels) {
    std::transform(voxels, voxels + mask.size(), mask.begin(), [](float value) { return value > 0.5F; });
  });
  return mask;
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
    if (input.lesions) lesions_ = {LesionRule::Kind::given, above_half(*input.lesions)};
    if (!input.lesions && options.find_lesions) lesions_.kind = LesionRule::Kind::anywhere;
  }

  /// The whole brain's shape, from a first fit of the tissues. Returns whether it is the atlas's.
  bool register_roughly() {
    if (bearings_.displaced) place_priors();
    run_.converge(rounds_at_most(6), 0.01, {0.2, 0.3});
    context_.timeline.report("registering", 0.3);
    look();
    if (!bearings_.displaced) {
      *deformation_ = registration::Deformation(brain_affine());
      refine(brain_lattice(6), 20);
    }
    refine(brain_lattice(3), 15);
    const double likeness = likeness_to_atlas(appearance_, atlas_, *deformation_, workers_);
    context_.timeline.end_stage("register");
    const bool guided = bearings_.displaced && std::ranges::count(bearings_.contrasts, Contrast::t1) == 0;
    return likeness > (guided ? least_guided_likeness : least_likeness);
  }

  /// The deep structures, from a fit in which the atlas has steadied the bias field and found the lesions.
  void register_finely() {
    place_priors();
    run_.converge(rounds_at_most(4), 0.005, {0.45, 0.55});
    if (lesions_.kind == LesionRule::Kind::anywhere) {
      lesions_ = {LesionRule::Kind::confirmed, confirm_lesions(run_, bearings_.contrasts, workers_)};
      context_.timeline.end_stage("lesions");
    }
    context_.timeline.report("registering", 0.55);
    look();
    refine(deep_lattice(), 16);
    context_.timeline.end_stage("register");
  }

  Result finish() {
    place_priors();
    run_.converge(model_.iterations, model_.tolerance, {0.7, 0.9});
    const model::Maps& maps = run_.make_maps();
    Result result = run_.result();
    context_.timeline.report("naming structures", 0.9);
    result.anatomy = name_structures(atlas_, *deformation_, layout_, maps, options_.keep_parcels, workers_);
    if (lesions_.kind != LesionRule::Kind::none)
      result.lesions = describe_lesions(run_, maps, input_.channels[0], options_.keep_filled, workers_);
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
    appearance_ = appearance_of(run_, bearings_.contrasts, workers_);
    if (lesions_.voxels.empty()) return;
    // What was given may be a tumour, of which the atlas knows nothing. What was found is white matter.
    const bool given = lesions_.kind == LesionRule::Kind::given;
    paint_over(appearance_, layout_, lesions_.voxels, given ? 1 : 2, given ? image::unknown : 2, workers_);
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
        rounds);
  }

  void place_priors() {
    const bool has_t1 = std::ranges::count(bearings_.contrasts, Contrast::t1) > 0;
    sample_priors(atlas_, *deformation_, layout_, has_t1 ? 0 : 0.9, lesions_, workers_, priors_);
    run_.em().use_atlas(priors_);
    context_.timeline.end_stage("priors");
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
  LesionRule lesions_;
  image::Volume appearance_;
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
