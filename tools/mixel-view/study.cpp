#include "study.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "support/path_text.hpp"

namespace mixel::view {
namespace {

namespace fs = std::filesystem;

void stop(std::optional<CancelToken>& activity) {
  if (activity) activity->cancel();
  activity.reset();
}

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

/// One of the files that saving would replace or remove, if any.
std::optional<fs::path> file_in_the_way(const Segmentation& done, const io::SaveOptions& files) {
  std::optional<fs::path> found;
  std::error_code left_to_the_writer;
  const std::vector<fs::path> inputs = done.scan->files.paths();
  for (const fs::path& file : io::earlier_files(files.prefix, inputs)) found = file;
  for (const fs::path& file : io::result_files(files, done.request.options, done.counts())) {
    if (std::ranges::any_of(
            inputs, [&](const fs::path& input) { return fs::equivalent(file, input, left_to_the_writer); })) {
      throw InputError("Saving would replace the open image, '" + support::text_of(file) +
                       "'. Choose another name.");
    }
    if (fs::exists(file, left_to_the_writer)) found = file;
  }
  return found;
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
  stop(segmenting_);
}

void Study::open(const io::SubjectFiles& files) {
  start(reading_, file_worker_, [=, this](const CancelToken& cancel) -> Call {
    io::SubjectFiles chosen = files;
    for (std::size_t folders = 0; const fs::path& path : files.images) {
      std::error_code left_to_the_reader;
      if (!fs::is_directory(path, left_to_the_reader) || folders++ < chosen.series.size()) continue;
      const std::vector<io::Series> found = io::list_series(path, cancel);
      if (found.size() > 1) return [=, this] { events_.series_needed(chosen, found); };
      chosen.series.emplace_back();
    }
    return [this, scan = std::make_shared<const Scan>(chosen, cancel)] {
      stop(segmenting_);
      scan_ = scan;
      segmentation_.reset();
      events_.opened();
    };
  });
  events_.progressed({"reading"});
}

void Study::load_result(const fs::path& prefix) {
  if (!scan_) return;
  start(segmenting_, file_worker_, [=, this, scan = scan_](const CancelToken& cancel) -> Call {
    return [this, done = std::make_shared<const Segmentation>(Segmentation::load(scan, prefix, cancel))] {
      segmentation_ = done;
      events_.segmented();
    };
  });
  events_.progressed({"reading the result"});
}

void Study::segment(const Request& request, bool warm) {
  if (!scan_) return;
  warm = warm && segmentation_ && segmentation_->request.device == request.device;
  const std::shared_ptr<const Fit> fit = warm ? segmentation_->result.fit : nullptr;
  start(segmenting_, device_worker_, [=, this, scan = scan_](const CancelToken& cancel) -> Call {
    Control control{.cancel = cancel, .warm_start = fit};
    control.on_progress = [&](const Progress& progress) {
      post_unless_cancelled(cancel, [this, progress] { events_.progressed(progress); });
    };
    control.on_preview = [&](Labels labels) {
      const auto shared = std::make_shared<const Labels>(std::move(labels));
      post_unless_cancelled(cancel, [this, shared] { events_.previewed(shared); });
    };
    return [this, done = std::make_shared<const Segmentation>(segmenter_.run(scan, request, control))] {
      segmentation_ = done;
      events_.segmented();
    };
  });
  events_.progressed({"waiting for the device"});
}

void Study::save(const fs::path& prefix, bool overwrite) {
  if (!segmentation_ || !segmentation_->loaded_from.empty()) return;
  start(saving_, file_worker_, [=, this, done = segmentation_](const CancelToken& cancel) -> Call {
    const io::SaveOptions files{.prefix = prefix,
                                .mask = done->result.extracted,
                                .output = {.overwrite = overwrite, .cancel = cancel},
                                .thickness = done->request.options.keep_thickness};
    if (const auto file = file_in_the_way(*done, files); file && !overwrite) {
      return [=, this] { events_.overwrite_needed(prefix, *file); };
    }
    done->save(files);
    return [=, this] { events_.saved(prefix); };
  });
  events_.progressed({"saving"});
}

void Study::cancel() {
  for (Activity* activity : {&reading_, &segmenting_, &saving_}) stop(*activity);
  events_.activity_changed();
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
