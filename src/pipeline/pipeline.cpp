#include "pipeline/pipeline.hpp"

#include <algorithm>

#include "engine/run.hpp"
#include "extraction/brain_mask.hpp"
#include "model/validation.hpp"
#include "pipeline/anatomical_fit.hpp"
#include "pipeline/contrast.hpp"
#include "pipeline/enhancement.hpp"
#include "pipeline/filling.hpp"
#include "pipeline/head_mask.hpp"
#include "pipeline/lesions.hpp"
#include "pipeline/placement.hpp"
#include "pipeline/stripped_mask.hpp"
#include "pipeline/subject.hpp"
#include "quality/verdict.hpp"

namespace mixel::pipeline {
namespace {

bool has_cut_tissue(const BrainMask& mask) {
  return std::ranges::any_of(mask.notices,
                             [](const Notice& notice) { return notice.code == "mask_through_tissue"; });
}

/// The steps from one subject's images to its Result.
class Analysis {
 public:
  Analysis(const Input& given, const PipelineOptions& options, const Context& context)
      : given_(given),
        options_(options),
        atlas_(context.views != nullptr ? context.views->atlas.get() : nullptr),
        context_(context),
        workers_(context.workers),
        subject_(given, workers_),
        first_(subject_.input().channels[0]) {
    bearings_.contrasts = {options.contrast.value_or(Contrast::t1)};
  }

  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis() { guessing_.cancel(); }

  Result run() {
    if (atlas_ != nullptr) guess_t1_mask();
    if (atlas_ != nullptr) place_atlas();
    if (atlas_ != nullptr) recognise_first();
    context_.timeline.end_stage("place");
    context_.timeline.report("finding the brain", 0.05);
    if (!given_.mask) find_mask();
    guessing_.cancel();
    context_.timeline.end_stage("mask");
    subject_.add_further_channels(given_, options_.align, context_);
    model::check_input(subject_.input(), options_.model);
    if (atlas_ != nullptr) recognise_further();
    context_.timeline.end_stage("align");

    std::optional<Result> result;
    if (atlas_ != nullptr) result = fit_anatomy(subject_.input(), bearings_, *atlas_, options_, context_);
    if (atlas_ != nullptr && !result) give_up_atlas("its tissues do not lie as a human brain's do");
    if (!result) result = fit_by_intensity();
    complete(*result);
    result->quality =
        quality::judge({subject_.input(), *result, whole_head_, atlas_, bearings_.deformation}, workers_);
    context_.timeline.end_stage("judge");
    return std::move(*result);
  }

 private:
  /// Most images prove to be a T1, and the host can find its mask while a GPU places the atlas.
  void guess_t1_mask() {
    if (given_.mask || bearings_.contrasts[0] != Contrast::t1 || !context_.solver.leaves_host_idle()) return;
    t1_mask_ = workers_.ahead([this] {
      return extraction::mask_for(first_, options_.mask, Contrast::t1, {workers_.pool, guessing_});
    });
  }

  BrainMask mask_by_intensity() {
    if (t1_mask_.valid() && bearings_.contrasts[0] == Contrast::t1) return t1_mask_.get();
    return extraction::mask_for(first_, options_.mask, bearings_.contrasts[0], workers_);
  }

  void give_up_atlas(const std::string& cause) {
    subject_.notices.push_back(
        {"atlas_does_not_fit", "The atlas could not be used, because " + cause +
                                   ". The tissues are from intensities alone, and there are no structures."});
    atlas_ = nullptr;
  }

  void place_atlas() {
    context_.timeline.report("placing the atlas", 0.01);
    if (!first_.grid.orientation)
      return give_up_atlas("the image's header gives no orientation, so left cannot be told from right");
    if (std::ranges::min(first_.grid.size) < 4) return give_up_atlas("the image has too few slices");
    image::Limits limits;
    workers_.side_by_side(
        {[&] { whole_head_ = is_whole_head(first_); }, [&] { limits = limits_of(first_); }});
    rippled_ = whole_head_ && limits.low < 0 && is_stripped_under_ripples(first_, workers_);
    if (rippled_) whole_head_ = false;
    placement_ = place_head(overview(first_, limits, 3, workers_), whole_head_, context_);
    if (const auto objection = objection_to(placement_)) return give_up_atlas(*objection);
    bearings_.deformation = registration::Deformation(placement_.fit.to_volume);
  }

  void follow() {
    if (std::exchange(followed_, true)) return;
    bearings_.deformation = follow_head(placement_, *atlas_, context_);
    sure_ = sure_tissues(placement_.cells.grid, *atlas_, bearings_.deformation, workers_);
  }

  void recognise_first() {
    sure_ = sure_tissues(placement_.cells.grid, *atlas_, bearings_.deformation, workers_);
    TissueLevels levels = tissue_levels(placement_.cells, sure_);
    if (!is_plainly_t1(levels)) {
      follow();
      levels = tissue_levels(placement_.cells, sure_);
    }
    const Contrast seen = contrast_of(levels);
    bearings_.contrasts = {options_.contrast.value_or(seen)};
    const std::string title = contrast_title(seen);
    if (seen != bearings_.contrasts[0]) {
      subject_.notices.push_back(
          {"contrast_contradicted", "The image looks like a " + title + ", but was segmented as the " +
                                        contrast_title(bearings_.contrasts[0]) + " that it was said to be."});
    } else if (!options_.contrast && seen != Contrast::t1) {
      subject_.notices.push_back(
          {"contrast_recognised", "The image was recognised as a " + title + '.', Notice::Level::note});
    }
  }

  /// Also the start values, unless the first image is a T1, whose histogram gives good ones.
  void recognise_further() {
    const std::vector<ImageView>& channels = subject_.input().channels;
    bearings_.displaced = followed_ && bearings_.contrasts[0] != Contrast::t1;
    for (std::size_t c = bearings_.displaced ? 0 : 1; c < channels.size(); ++c) {
      const image::Limits limits = limits_of(channels[c]);
      const TissueLevels levels =
          tissue_levels(c == 0 ? placement_.cells : overview(channels[c], limits, 3, workers_), sure_);
      if (c > 0) bearings_.contrasts.push_back(contrast_of(levels));
      if (!bearings_.displaced) continue;
      for (const double level : {levels.csf, std::max(levels.gm, levels.wm * levels.gm_over_wm), levels.wm})
        bearings_.start_means.push_back(std::lerp(double{limits.low}, double{limits.high}, level));
    }
  }

  void find_mask() {
    if (atlas_ != nullptr && rippled_ && options_.mask == MaskMode::by_image) return tidy_stripped();
    const bool must_extract =
        options_.mask == MaskMode::brain || (options_.mask == MaskMode::by_image && whole_head_);
    if (atlas_ != nullptr && must_extract && (bearings_.contrasts[0] != Contrast::t1 || !whole_head_))
      return extract_with_atlas();
    try {
      BrainMask mask = mask_by_intensity();
      const bool enhanced =
          atlas_ != nullptr && has_cut_tissue(mask) && extract_past_enhancement(first_, mask, workers_);
      if (atlas_ != nullptr && must_extract && !enhanced && (!mask.extracted || has_cut_tissue(mask)))
        return extract_with_atlas();
      subject_.notices.insert(subject_.notices.end(), mask.notices.begin(), mask.notices.end());
      extracted_ = mask.extracted;
      if (!mask.voxels.empty()) return subject_.set_mask(std::move(mask.voxels));
      if (atlas_ != nullptr && options_.mask == MaskMode::by_image) tidy_stripped();
    } catch (const InputError&) {
      // Gadolinium, or thick slices, can hide the white matter that extraction starts from.
      if (atlas_ == nullptr || !must_extract) throw;
      extract_with_atlas();
    }
  }

  void tidy_stripped() {
    const Edge edge = edge_of(first_);
    if (edge.faded) {
      subject_.set_mask(without_halo(first_, edge, workers_));
      subject_.notices.push_back({"halo_removed",
                                  "The image fades into its background, as after resampling, so the faint "
                                  "voxels around the brain were left out of the mask.",
                                  Notice::Level::note});
    }
    if (!edge.dark_layer) return;
    follow();
    std::vector<std::uint8_t> brain =
        extract_by_atlas(first_, bearings_.contrasts[0], *atlas_, bearings_.deformation, workers_);
    const std::vector<std::uint8_t> mask = subject_.mask_voxels();
    if (!holds_rim(first_, edge, mask, brain)) return;
    std::ranges::transform(brain, mask, brain.begin(), std::bit_and());
    subject_.set_mask(std::move(brain));
    subject_.notices.push_back(
        {"rim_removed",
         "The image was stripped loosely, so the dura and bone around the brain were left out of the mask.",
         Notice::Level::note});
  }

  void extract_with_atlas() {
    guessing_.cancel();
    follow();
    std::vector<std::uint8_t> mask =
        extract_by_atlas(first_, bearings_.contrasts[0], *atlas_, bearings_.deformation, workers_);
    if (!whole_head_) std::ranges::transform(mask, subject_.mask_voxels(), mask.begin(), std::bit_and());
    subject_.set_mask(std::move(mask));
    extracted_ = true;
    if (options_.mask == MaskMode::by_image)
      subject_.notices.push_back({"brain_extracted",
                                  "The image is a whole head, so the brain was extracted from it.",
                                  Notice::Level::note});
  }

  Result fit_by_intensity() {
    Options model = options_.model;
    model.contrast = bearings_.contrasts[0];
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

  void complete(Result& result) {
    result.contrasts = bearings_.contrasts;
    for (std::size_t c = result.contrasts.size(); c < given_.channels.size(); ++c) {
      const auto mean = [&](std::size_t k) { return result.classes[k].mean[c]; };
      const std::size_t wm = result.classes.size() - 1;
      result.contrasts.push_back(contrast_of({mean(0), mean(wm / 2), mean(wm), mean(wm / 2) / mean(wm)}));
    }
    result.extracted = extracted_;
    if (options_.keep_filled && result.lesions) result.lesions->filled = with_lesions_filled(first_, result);
    result.alignments = std::move(subject_.alignments);
    if (result.anatomy && whole_head_ && (extracted_ || given_.mask)) {
      result.anatomy->intracranial_ml = 0;
      for (const TissueClass& tissue : result.classes) *result.anatomy->intracranial_ml += tissue.volume_ml;
    }
    // In the order in which they arose.
    const std::vector<Notice> later = std::exchange(result.notices, {});
    result.warnings.clear();
    for (const Notice& notice : subject_.notices) engine::add_notice(result, notice);
    for (const Notice& notice : later) engine::add_notice(result, notice);
  }

  const Input& given_;
  const PipelineOptions& options_;
  /// Null once it is known not to fit.
  const Atlas* atlas_;
  const Context& context_;
  const support::Workers& workers_;
  Subject subject_;
  const ImageView first_;
  bool whole_head_ = false;
  bool rippled_ = false;
  bool followed_ = false;
  bool extracted_ = false;
  Placement placement_;
  std::vector<SureCell> sure_;
  Bearings bearings_;
  const CancelToken guessing_ = workers_.cancel.child();
  std::future<BrainMask> t1_mask_;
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
