#include "open_subject.hpp"

#include <nanobind/nanobind.h>

#include <utility>

namespace mixel::python {

OpenSubject::OpenSubject(Engine& engine, Analysis read)
    : read_(std::move(read)),
      open_(std::make_unique<OpenAnalysis>(engine, read_.subject().input(), read_.options())) {}

OpenSubject::~OpenSubject() {
  // Closing waits for the engine's present run, which may need the GIL to report its progress.
  const nanobind::gil_scoped_release others_may_run;
  open_.reset();
}

Analysis OpenSubject::fit(const io::Settings& settings, bool is_preview, const Control& control) {
  Analysis fitted = read_.with_corrections(settings.files, control.cancel);
  const std::optional<ImageView> corrections = fitted.subject().input().corrections;
  fitted.adopt(is_preview ? open_->preview(corrections, control) : open_->refit(corrections, control));
  return fitted;
}

}  // namespace mixel::python
