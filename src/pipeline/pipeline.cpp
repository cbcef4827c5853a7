#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <cmath>

#include "engine/run.hpp"
#include "model/validation.hpp"
#include "pipeline/anatomical_fit.hpp"
#include "pipeline/atlas_registration.hpp"
#include "pipeline/filling.hpp"
#include "pipeline/lesions.hpp"
#include "pipeline/subject.hpp"
#include "quality/verdict.hpp"
#include "stages/mask.hpp"

namespace mixel::pipeline {
namespace {

/// No scanner's couch leaves a head turned this far from the axes that the header gives it.
constexpr double doubtful_turn_degrees = 60;

/// The steps from one subject's images to its Result.
class Analysis {
 public:
  Analysis(const Input& given, const PipelineOptions& options, const Context& context)
      : given_(given),
        options_(options),
        context_(context),
        workers_(context.workers),
        subject_(given, workers_),
        first_(subject_.input().channels[0]),
        surveyed_(stages::survey(first_)) {
    findings_.contrasts = {options.contrast.value_or(Contrast::t1)};
  }

  Result run() {
    if (wants_atlas() || (!given_.mask && stages::needs_sighting(options_.mask, surveyed_))) find();
    if (wants_atlas()) atlas_ = context_.views.get().atlas.get();
    if (atlas_ != nullptr) check_atlas_applies();
    context_.timeline.end_stage("find");
    if (!given_.mask) choose_mask();
    context_.timeline.end_stage("mask");
    if (atlas_ != nullptr && options_.model.estimate_bias)
      gains_ = stages::slice_gains(first_, *findings_.first);
    if (gains_) subject_.level_slices(*gains_);
    subject_.add_further_channels(given_, options_.align, context_);
    model::check_input(subject_.input(), options_.model);
    context_.timeline.end_stage("align");

    std::optional<Result> result;
    if (atlas_ != nullptr) {
      recognise_further();
      look_for_lesions_in_flair();
      result = fit_anatomy(subject_.input(), findings_, deformation_, options_, context_);
      if (!result) give_up_atlas("its tissues do not lie as a human brain's do");
    }
    if (!result) result = fit_by_intensity();
    if (is_unrecognised_t2(*result)) {
      recognise_first(Contrast::t2);
      result = fit_by_intensity();
    }
    complete(*result);
    result->quality = quality::judge({subject_.input(), *result, is_head(), atlas_, deformation_}, workers_);
    context_.timeline.end_stage("judge");
    return std::move(*result);
  }

 private:
  bool wants_atlas() const { return context_.views.valid(); }
  bool is_head() const {
    return findings_.first && findings_.first->surroundings == stages::Surroundings::head;
  }

  void find() {
    if (!stages::may_show_brain(first_)) return;
    ran_network_ = true;
    findings_.first = stages::find_brain(first_, surveyed_, context_.network(), workers_);
    // Without an atlas, a stripped image must be segmented as if the network had not seen it.
    if (!wants_atlas() && surveyed_.subject == stages::Subject::large && !is_head()) findings_.first.reset();
    if (!findings_.first) return;
    recognise_first(stages::contrast_of(findings_.first->levels));
    if (const double turn = findings_.first->pose.turn_degrees();
        first_.grid.orientation && turn >= doubtful_turn_degrees) {
      subject_.notices.push_back(
          {"orientation_doubtful",
           "The head lies " + std::to_string(std::lround(turn)) +
               " degrees from where the image's header says, so the header's axes are probably "
               "wrong, and left and right may be exchanged. Convert the scan again from DICOM."});
    }
  }

  void recognise_first(Contrast seen) {
    findings_.contrasts = {options_.contrast.value_or(seen)};
    const std::string title = stages::contrast_title(seen);
    if (seen != findings_.contrasts[0]) {
      subject_.notices.push_back(
          {"contrast_contradicted", "The image looks like a " + title + ", but was segmented as the " +
                                        stages::contrast_title(findings_.contrasts[0]) +
                                        " that it was said to be."});
    } else if (!options_.contrast && seen != Contrast::t1) {
      subject_.notices.push_back(
          {"contrast_recognised", "The image was recognised as a " + title + '.', Notice::Level::note});
    }
  }

  void give_up_atlas(const std::string& cause) {
    subject_.notices.push_back(
        {"atlas_does_not_fit", "The atlas could not be used, because " + cause +
                                   ". The tissues are from intensities alone, and there are no structures."});
    atlas_ = nullptr;
  }

  void check_atlas_applies() {
    if (!first_.grid.orientation)
      return give_up_atlas("the image's header gives no orientation, so left cannot be told from right");
    if (std::ranges::min(first_.grid.size) < 4) return give_up_atlas("the image has too few slices");
    if (!findings_.first) return give_up_atlas("the image does not look like a human head or brain");
    if (const auto objection = stages::objection_to(*findings_.first)) give_up_atlas(*objection);
  }

  void choose_mask() {
    // Where the atlas does not apply, the network is too unsure to trim a stripped image.
    static const std::optional<stages::Sighting> unseen;
    const bool trusted = atlas_ != nullptr || stages::needs_sighting(options_.mask, surveyed_);
    BrainMask mask =
        stages::mask_for(first_, options_.mask, surveyed_, trusted ? findings_.first : unseen, workers_);
    subject_.notices.insert(subject_.notices.end(), mask.notices.begin(), mask.notices.end());
    extracted_ = mask.extracted;
    if (!mask.voxels.empty()) subject_.set_mask(std::move(mask.voxels));
  }

  void recognise_further() {
    const std::vector<ImageView>& channels = subject_.input().channels;
    findings_.levels = {findings_.first->levels};
    for (std::size_t c = 1; c < channels.size(); ++c) {
      findings_.levels.push_back(stages::tissue_levels(findings_.first->labelling, channels[c]));
      findings_.contrasts.push_back(stages::contrast_of(findings_.levels.back()));
    }
  }

  /// The network sees lesions best in a FLAIR, as it was acquired.
  void look_for_lesions_in_flair() {
    const std::size_t channel =
        std::ranges::find(findings_.contrasts, Contrast::flair) - findings_.contrasts.begin();
    if (channel == findings_.contrasts.size() || !options_.find_lesions || given_.lesions) return;
    const ImageView flair = channel == 0 ? first_ : subject_.placed_as_first(given_, channel);
    const stages::Scan scan(flair, stages::survey(flair).background, workers_);
    const stages::Sighting& first = *findings_.first;
    findings_.flair_lesions = stages::lesion_shares(
        scan, first.pose, channel == 0 ? &first.labelling : nullptr, context_.network(), workers_);
    context_.timeline.end_stage("find");
  }

  /// The network knows only human brains. In any other, a T2 shows by what lies outermost.
  bool is_unrecognised_t2(const Result& result) const {
    return wants_atlas() && atlas_ == nullptr && !options_.contrast &&
           findings_.contrasts[0] == Contrast::t1 &&
           std::ranges::count(result.notices, "wm_at_surface", &Notice::code) > 0;
  }

  Result fit_by_intensity() {
    Options model = options_.model;
    model.contrast = findings_.contrasts[0];
    Input input = subject_.input();
    if (!input.lesions) return fit_tissues(input, model, context_);
    std::vector<std::uint8_t> healthy = subject_.mask_voxels();
    std::vector<std::uint8_t> lesions(healthy.size());
    input.lesions->visit([&](const auto* voxels) {
      for (std::size_t i = 0; i < healthy.size(); ++i) {
        if (static_cast<float>(voxels[i]) > 0.5F) std::swap(healthy[i], lesions[i]);
      }
    });
    input.mask = ImageView(healthy.data(), first_.grid);
    Result result = fit_tissues(input, model, context_);
    add_given_lesions(std::move(lesions), result);
    return result;
  }

  VoxelMap with_slice_gains(const VoxelMap& map) const {
    if (!gains_) return map;
    return {map.size(), [map, gains = *gains_](std::size_t first, std::size_t count, float* out) {
              map.read(first, count, out);
              for (std::size_t i = 0; i < count; ++i) out[i] *= gains.at(first + i);
            }};
  }

  void complete(Result& result) {
    result.contrasts = findings_.contrasts;
    for (std::size_t c = result.contrasts.size(); c < given_.channels.size(); ++c) {
      const auto mean = [&](std::size_t k) { return result.classes[k].mean[c]; };
      const std::size_t wm = result.classes.size() - 1;
      result.contrasts.push_back(stages::contrast_of({mean(0), mean(wm / 2), mean(wm)}));
    }
    result.extracted = extracted_;
    if (ran_network_) result.network = {network::built_in_name, network::built_in_version};
    if (!result.bias.empty()) result.bias[0] = with_slice_gains(result.bias[0]);
    if (options_.keep_filled && result.lesions)
      result.lesions->filled = with_slice_gains(with_lesions_filled(subject_.input().channels[0], result));
    result.alignments = std::move(subject_.alignments);
    if (result.anatomy && is_head())
      result.anatomy->intracranial_ml =
          findings_.first->cavity_ml + cavity_beyond_view_ml(first_.grid, *atlas_, deformation_);
    // In the order in which they arose.
    const std::vector<Notice> later = std::exchange(result.notices, {});
    result.warnings.clear();
    for (const Notice& notice : subject_.notices) engine::add_notice(result, notice);
    for (const Notice& notice : later) engine::add_notice(result, notice);
  }

  const Input& given_;
  const PipelineOptions& options_;
  /// Null once it is known not to fit.
  const Atlas* atlas_ = nullptr;
  const Context& context_;
  const support::Workers& workers_;
  Subject subject_;
  const ImageView first_;
  const stages::Survey surveyed_;
  Findings findings_;
  std::optional<stages::SliceGains> gains_;
  registration::Deformation deformation_;
  bool ran_network_ = false;
  bool extracted_ = false;
};

}  // namespace

Result fit_tissues(const Input& input, const Options& options, const Context& context) {
  engine::Run run(context.solver, input, model::tissue_chain(options.classes, !input.priors.empty()), options,
                  context.workers, context.timeline);
  run.converge(options.iterations, options.tolerance, {0.2, 0.9});
  run.make_maps();
  return run.result();
}

Result analyse(const Input& input, const PipelineOptions& options, const Context& context) {
  return Analysis(input, options, context).run();
}

}  // namespace mixel::pipeline
