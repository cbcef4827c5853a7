#include "study.hpp"

#include <new>
#include <utility>

namespace mixel::view {
namespace {

namespace fs = std::filesystem;

/// Call it while handling an exception.
std::string failure_message() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "Out of memory. Close other programs, or open a smaller image.";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

Study::Study(std::function<void(Call)> post, Events events)
    : post_(std::move(post)),
      events_(std::move(events)),
      segmenter_([this](const std::string& notice) { post_([this, notice] { events_.noticed(notice); }); }) {
  device_worker_.add([this] {
    try {
      post_([this, devices = list_devices()] { events_.devices_found(devices); });
    } catch (const std::exception&) {
      post_([this, message = failure_message()] { events_.noticed(message); });
    }
  });
}

Study::~Study() {
  stop(reading_);
  stop_fitting();
  device_worker_.add([this] { segmenter_.release(); });
}

void Study::open(const io::SubjectFiles& files, bool keep_corrections) {
  start(reading_, file_worker_, [=, this](const CancelToken& cancel) -> Call {
    if (files.images.size() == 1 && io::is_batch_folder(files.images[0]))
      return [this, scans = io::batch_scans(files.images[0], cancel)] { events_.batch_opened(scans); };
    io::SubjectFiles chosen = files;
    for (std::size_t folders = 0; const fs::path& path : files.images) {
      std::error_code left_to_the_reader;
      if (!fs::is_directory(path, left_to_the_reader) || folders++ < chosen.series.size()) continue;
      const std::vector<io::Series> found = io::list_series(path, cancel);
      if (found.size() > 1) return [=, this] { events_.series_needed(chosen, found); };
      chosen.series.emplace_back();
    }
    return [=, this, scan = std::make_shared<const Scan>(chosen, cancel)] { adopt(scan, keep_corrections); };
  });
  events_.progressed({"reading"});
}

void Study::open(const io::BatchScan& scan) {
  start(reading_, file_worker_, [=, this](const CancelToken& cancel) -> Call {
    io::SubjectFiles files = io::batch_settings(scan).files;
    // They are read with the result.
    files.corrections.clear();
    return [this, images = std::make_shared<const Scan>(files, cancel)] { adopt(images, false); };
  });
  events_.progressed({"reading"});
}

void Study::adopt(const std::shared_ptr<const Scan>& scan, bool keep_corrections) {
  // The file may have been replaced since it was first read.
  if (keep_corrections && corrections_ &&
      scan->subject.geometry().grid().size != scan_->subject.geometry().grid().size) {
    events_.failed("The first image has another size now, so the corrections do not fit it.");
    return;
  }
  stop_fitting();
  device_worker_.add([this] { segmenter_.release(); });
  scan_ = scan;
  segmentation_.reset();
  destination_.reset();
  if (!keep_corrections || !corrections_) {
    corrections_.reset();
    events_.corrections_replaced();
  }
  events_.opened();
}

void Study::load_result(const Destination& source, const std::string& device) {
  if (!scan_) return;
  stop_fitting();
  start(segmenting_, file_worker_,
        [=, this, scan = scan_, number = ++requests_](const CancelToken& cancel) -> Call {
          SavedResult saved = read_result(scan, source, cancel);
          saved.done.request.device = device;
          saved.done.request.number = number;
          const Call show = adopting(std::move(saved.done));
          return
              [this, show, corrections = saved.corrections, obstacle = saved.obstacle, found = saved.source] {
                corrections_ = corrections;
                obstacle_ = obstacle;
                destination_ = found;
                events_.corrections_replaced();
                show();
              };
        });
  events_.progressed({"reading the result"});
}

void Study::segment(Request request, bool warm) {
  if (!scan_) return;
  // A corrected result must be the one that `mixel segment` gives with those corrections.
  warm = warm && !corrections_ && segmentation_ && segmentation_->request.device == request.device;
  const std::shared_ptr<const Fit> fit = warm ? segmentation_->result.fit : nullptr;
  request.number = ++requests_;
  stop_fitting();
  prepared_ = 0;
  start(segmenting_, device_worker_,
        [=, this, scan = scan_, corrections = corrections_](const CancelToken& cancel) -> Call {
          Control control = control_for(cancel);
          control.warm_start = fit;
          control.on_preview = [&](Labels labels) {
            const auto shared = std::make_shared<const Labels>(std::move(labels));
            post_unless_cancelled(cancel, [this, shared] { events_.previewed(shared); });
          };
          return [this, show = adopting(segmenter_.run(scan, request, corrections, control))] {
            obstacle_.clear();
            destination_.reset();
            show();
          };
        });
  events_.progressed({"waiting for the device"});
}

// It is an activity of its own, so that a quick series of strokes does not keep starting it anew.
void Study::prepare_to_correct() {
  if (!can_correct() || preparing_ || prepared_ == segmentation_->request.number) return;
  start(preparing_, device_worker_, [this, base = segmentation_](const CancelToken& cancel) -> Call {
    segmenter_.prepare(*base, control_for(cancel));
    return [this, number = base->request.number] { prepared_ = number; };
  });
}

void Study::correct(Corrections corrections) {
  corrections_ = std::move(corrections);
  if (!can_correct()) return;
  stop(refitting_);
  prepare_to_correct();
  start(previewing_, device_worker_,
        [this, base = segmentation_, wanted = corrections_](const CancelToken& cancel) {
          return adopting(segmenter_.preview(*base, wanted, {.cancel = cancel}));
        });
}

void Study::refit() {
  if (!can_correct() || is_up_to_date() || refitting_) return;
  start(refitting_, device_worker_,
        [this, base = segmentation_, wanted = corrections_](const CancelToken& cancel) {
          return adopting(segmenter_.refit(*base, wanted, control_for(cancel)));
        });
}

void Study::save(const fs::path& prefix, bool overwrite) {
  if (!can_save()) {
    events_.failed(is_in_flux() ? "Nothing was saved, since work is in progress. Wait for it, or cancel it."
                                : "There is no new result to save. Segment the scan first.");
    return;
  }
  if (!segmentation_) return save_corrections_alone(prefix, overwrite);
  const bool is_its_own = corrections_ && destination_ && destination_->prefix == prefix;
  const Destination target = is_its_own ? *destination_ : Destination{prefix};
  stop(previewing_);
  stop(refitting_);
  // Only one worker may use the segmenter.
  Worker& worker = is_up_to_date() ? file_worker_ : device_worker_;
  start(saving_, worker,
        [=, this, done = segmentation_, corrections = corrections_](const CancelToken& cancel) -> Call {
          io::SaveOptions files = outputs_of(*done, prefix);
          files.output.overwrite = overwrite || is_its_own;
          files.output.cancel = cancel;
          if (const auto file = file_in_the_way(*done, files, corrections != nullptr, is_its_own);
              file && !overwrite) {
            return [=, this] { events_.overwrite_needed(prefix, *file); };
          }
          return write(done, corrections, target, files);
        });
  events_.progressed({"saving"});
}

// A run that failed must not cost the user the corrections.
void Study::save_corrections_alone(const fs::path& prefix, bool overwrite) {
  start(saving_, file_worker_,
        [=, this, scan = scan_, corrections = corrections_](const CancelToken& /*cancel*/) -> Call {
          if (const fs::path file = io::corrections_file(prefix); !overwrite && fs::exists(file))
            return [=, this] { events_.overwrite_needed(prefix, file); };
          save_corrections(*scan, corrections, prefix);
          return [=, this] { events_.saved(prefix); };
        });
}

io::Subject Study::save_corrections(const Scan& scan, const Corrections& corrections,
                                    const fs::path& prefix) {
  io::Subject subject = scan.subject;
  if (!corrections) return subject;
  io::save_corrections(prefix, *corrections, subject);
  post_([this, corrections] {
    if (corrections == corrections_) events_.corrections_saved();
  });
  return subject;
}

Study::Call Study::write(const std::shared_ptr<const Segmentation>& done, const Corrections& corrections,
                         Destination target, const io::SaveOptions& files) {
  const CancelToken& cancel = files.output.cancel;
  const io::Subject subject = save_corrections(*done->scan, corrections, target.prefix);
  if (target.batch_scan && target.batch_scan->joint) {
    return [this, target] {
      events_.noticed("This scan was fitted with other visits, so only the batch can renew its result.");
      refit();
      events_.saved(target.prefix);
    };
  }
  std::shared_ptr<const Segmentation> exact = done;
  if (done->is_preview || done->corrections != corrections)
    exact = std::make_shared<const Segmentation>(segmenter_.refit(*done, corrections, control_for(cancel)));
  write_result(*exact, subject, files);
  if (target.batch_scan) {
    target.batch_scan->review = io::refresh_review(*target.batch_scan);
    if (exact->result.quality) target.batch_scan->verdict = exact->result.quality->verdict;
  }
  return [=, this] {
    // The user may have gone on to another run or scan.
    if (segmentation_ == done) {
      destination_ = target;
      if (std::exchange(segmentation_, exact) != exact) events_.segmented();
    }
    if (target.batch_scan) events_.reviewed(*target.batch_scan);
    events_.saved(target.prefix);
  };
}

void Study::decide(const io::BatchScan& scan, io::Decision decision, const Call& then) {
  start(deciding_, file_worker_, [=, this](const CancelToken& /*cancel*/) -> Call {
    io::BatchScan decided = scan;
    decided.review = io::record_decision(scan, decision);
    return [=, this] {
      events_.reviewed(decided);
      then();
    };
  });
}

void Study::cancel() {
  stop(reading_);
  stop(saving_);
  stop_fitting();
  events_.activity_changed();
}

bool Study::is_up_to_date() const {
  return segmentation_ && !segmentation_->is_preview && segmentation_->corrections == corrections_;
}

std::string Study::obstacle_to_correcting() const {
  if (is_in_flux()) return "Wait until the work in progress is done.";
  if (!segmentation_) return "Segment the scan before you correct it.";
  if (!segmentation_->result.anatomy)
    return "Only a result with structures can be corrected, and those need the atlas.";
  return obstacle_;
}

bool Study::can_save() const {
  if (is_in_flux()) return false;
  return segmentation_ ? segmentation_->loaded_from.empty() || !is_up_to_date() : corrections_ != nullptr;
}

void Study::stop(Activity& activity) {
  if (activity) activity->cancel();
  activity.reset();
}

void Study::stop_fitting() {
  for (Activity* activity : {&segmenting_, &preparing_, &previewing_, &refitting_}) stop(*activity);
}

Study::Call Study::adopting(Segmentation done) {
  return [this, shared = std::make_shared<const Segmentation>(std::move(done))] {
    segmentation_ = shared;
    events_.segmented();
  };
}

Control Study::control_for(const CancelToken& cancel) const {
  return {.on_progress =
              [this, cancel](const Progress& progress) {
                post_unless_cancelled(cancel, [this, progress] { events_.progressed(progress); });
              },
          .cancel = cancel};
}

void Study::start(Activity& activity, Worker& worker, std::function<Call(const CancelToken&)> work) {
  stop(activity);
  worker.add([this, &activity, cancel = activity.emplace(), work = std::move(work)] {
    Call finish;
    try {
      cancel.throw_if_cancelled();
      finish = work(cancel);
    } catch (const std::exception&) {
      finish = [this, message = failure_message()] { events_.failed(message); };
    }
    post_unless_cancelled(cancel, [this, &activity, finish] {
      activity.reset();
      finish();
      events_.activity_changed();
    });
  });
  events_.activity_changed();
}

void Study::post_unless_cancelled(const CancelToken& cancel, Call call) const {
  post_([cancel, call = std::move(call)] {
    if (!cancel.cancelled()) call();
  });
}

}  // namespace mixel::view
