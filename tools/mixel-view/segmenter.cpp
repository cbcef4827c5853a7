#include "segmenter.hpp"

#include <utility>

#include "mixel/load.hpp"

namespace mixel::view {
namespace {

void begin_stage(const Control& control, const std::string& stage) {
  control.cancel.throw_if_cancelled();
  control.on_progress({stage});
}

void unpack_for_painting(Segmentation& done) {
  const Result& result = done.result;
  for (const Alignment& alignment : result.alignments) done.aligned.push_back(alignment.image.to_vector());
  if (result.anatomy && result.anatomy->thickness)
    done.thickness_mm = result.anatomy->thickness->map.to_vector();
}

}  // namespace

Segmentation Segmentation::load(const std::shared_ptr<const Scan>& scan, const std::filesystem::path& prefix,
                                const CancelToken& cancel) {
  Segmentation done{
      .scan = scan, .result = io::load_result(prefix, scan->subject, cancel), .loaded_from = prefix};
  unpack_for_painting(done);
  return done;
}

void Segmentation::save(const io::SaveOptions& files) const {
  // The time until the user chose to save is no part of the total.
  io::RunRecord until_now = record;
  until_now.started = std::chrono::steady_clock::now() - took;
  io::ResultWriter(files, request.options, counts())
      .write(scan->subject.input(), scan->subject.geometry(), result, until_now);
}

Segmenter::Segmenter(std::function<void(const std::string&)> on_notice)
    : engine_options_{.on_notice = std::move(on_notice)} {}

Segmentation Segmenter::run(const std::shared_ptr<const Scan>& scan, const Request& request,
                            const Control& control) {
  const auto started = std::chrono::steady_clock::now();
  open_device(request.device, control);
  Segmentation done{scan, request};
  done.request.options = io::keeping_results_for({}, request.options);
  io::Subject subject = scan->subject;
  const PipelineOptions options = io::options_for({scan->files, done.request.options}, subject);
  try {
    done.result = engine_->analyse(subject.input(), options, control);
  } catch (const DeviceError&) {
    // The next run opens the device anew.
    replace_engine(nullptr);
    throw;
  }
  unpack_for_painting(done);
  done.record = std::move(subject.record);
  // The reading may have been long ago.
  done.record.stages.clear();
  if (control.warm_start)
    done.record.notes.emplace_back("The fit started from an earlier one with other options.");
  done.took = std::chrono::steady_clock::now() - started;
  const std::scoped_lock lock(mutex_);
  done.record.engine = {.device = request.device, .chunk_ms = chunk_ms_};
  return done;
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
  const std::scoped_lock lock(mutex_);
  engine_.swap(engine);
  if (engine_) engine_->set_chunk_ms(chunk_ms_);
}

}  // namespace mixel::view
