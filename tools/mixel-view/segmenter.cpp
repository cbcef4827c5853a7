#include "segmenter.hpp"

#include <algorithm>
#include <utility>

namespace mixel::view {
namespace {

void begin_stage(const Control& control, const std::string& stage) {
  control.cancel.throw_if_cancelled();
  if (control.on_progress) control.on_progress({stage});
}

/// Corrections that were all taken back are none, so that they need no atlas.
std::optional<ImageView> view_of(const Corrections& corrections, const Scan& scan) {
  if (!corrections || std::ranges::all_of(*corrections, std::logical_not())) return std::nullopt;
  return ImageView(corrections->data(), scan.subject.geometry().grid());
}

}  // namespace

void Segmentation::unpack_for_painting() {
  if (!aligned) {
    std::vector<std::vector<float>> images;
    images.reserve(result.alignments.size());
    for (const Alignment& alignment : result.alignments) images.push_back(alignment.image.to_vector());
    aligned = std::make_shared<const std::vector<std::vector<float>>>(std::move(images));
  }
  if (result.anatomy && result.anatomy->thickness) thickness_mm = result.anatomy->thickness->map.to_vector();
}

Segmenter::Segmenter(std::function<void(const std::string&)> on_notice)
    : engine_options_{.on_notice = std::move(on_notice)} {}

Segmentation Segmenter::run(const std::shared_ptr<const Scan>& scan, const Request& request,
                            const Corrections& corrections, const Control& control) {
  Segmentation done{.scan = scan, .request = request, .corrections = corrections};
  fit(done, control);
  return done;
}

void Segmenter::prepare(const Segmentation& base, const Control& control) {
  if (!resident_ || resident_->request_number != base.request.number || !resident_->is_fitted)
    refit(base, base.corrections, control);
}

Segmentation Segmenter::refit(const Segmentation& base, const Corrections& corrections,
                              const Control& control) {
  Segmentation done{
      .scan = base.scan, .request = base.request, .aligned = base.aligned, .corrections = corrections};
  fit(done, control);
  return done;
}

Segmentation Segmenter::preview(const Segmentation& base, const Corrections& corrections,
                                const Control& control) {
  prepare(base, control);
  Segmentation done{.scan = base.scan,
                    .request = base.request,
                    .aligned = base.aligned,
                    .corrections = corrections,
                    .is_preview = true};
  fit(done, control);
  return done;
}

void Segmenter::fit(Segmentation& done, const Control& control) {
  const auto started = std::chrono::steady_clock::now();
  open_device(done.request.device, control);
  done.request.options =
      io::keeping_results_for(done.request.outputs.value_or(io::SaveOptions()), done.request.options);
  try {
    done.result = analyse(done, control);
  } catch (const DeviceError&) {
    // The next run opens the device anew.
    replace_engine(nullptr);
    throw;
  }
  done.unpack_for_painting();
  // The reading may have been long ago.
  done.record.stages.clear();
  if (control.warm_start)
    done.record.notes.emplace_back("The fit started from an earlier one with other options.");
  done.took = std::chrono::steady_clock::now() - started;
  const std::scoped_lock lock(mutex_);
  done.record.engine = {.device = done.request.device, .chunk_ms = chunk_ms_};
}

Result Segmenter::analyse(Segmentation& done, const Control& control) {
  const Request& request = done.request;
  const std::optional<ImageView> corrections = view_of(done.corrections, *done.scan);
  if (!resident_ || resident_->request_number != request.number) {
    release();
    io::Subject subject = done.scan->subject;
    const PipelineOptions options = io::options_for({done.scan->files, request.options}, subject);
    Input input = subject.input();
    if (control.warm_start || !options.wants_atlas(!input.priors.empty())) {
      input.corrections = corrections;
      done.record = subject.record;
      return engine_->analyse(input, options, control);
    }
    resident_ = std::make_unique<Resident>(Resident{subject, request.number, {*engine_, input, options}});
  }
  done.record = resident_->subject.record;
  OpenAnalysis& open = resident_->analysis;
  Result result = done.is_preview ? open.preview(corrections, control) : open.refit(corrections, control);
  resident_->is_fitted = true;
  return result;
}

void Segmenter::set_chunk_ms(double chunk_ms) {
  const std::scoped_lock lock(mutex_);
  chunk_ms_ = chunk_ms;
  if (engine_) engine_->set_chunk_ms(chunk_ms);
}

void Segmenter::open_device(const std::string& device, const Control& control) {
  if (engine_ && engine_options_.device == device) return;
  begin_stage(control, "opening the device");
  replace_engine(nullptr);
  engine_options_.device = device;
  replace_engine(std::make_unique<Engine>(engine_options_));
}

// The old engine closes when the parameter goes, after the lock.
void Segmenter::replace_engine(std::unique_ptr<Engine> engine) {
  release();
  const std::scoped_lock lock(mutex_);
  engine_.swap(engine);
  if (engine_) engine_->set_chunk_ms(chunk_ms_);
}

}  // namespace mixel::view
