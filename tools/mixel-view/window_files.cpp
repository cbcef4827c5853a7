// How the main window opens, saves and closes without losing the user's corrections.
#include <QCloseEvent>
#include <utility>

#include "dialogs.hpp"
#include "window.hpp"

namespace mixel::view {

void Window::open(const io::SubjectFiles& files, const std::filesystem::path& result) {
  once_saved([=, this] {
    read({files, result.empty() ? std::nullopt : std::optional(Destination{result})});
  });
}

void Window::open_result(const std::filesystem::path& prefix) {
  once_saved([=, this] { load_result({prefix}); });
}

void Window::extend(const io::SubjectFiles& files) { read({.files = files, .keeps_corrections = true}); }

void Window::read(const Opening& opening) {
  error_.hide();
  after_saving_ = {};
  opening_ = opening;
  if (opening.result && opening.result->batch_scan) {
    study_.open(*opening.result->batch_scan);
  } else {
    study_.open(opening.files, opening.keeps_corrections);
  }
}

void Window::load_result(const Destination& source) {
  settled_.stop();
  error_.hide();
  study_.load_result(source, model_.device());
}

void Window::step_to(int row) {
  // A decision that waits for a save is on the current row.
  if (!review_.has_row(row) || study_.is_writing()) return;
  once_saved([=, this] {
    const io::BatchScan& scan = review_.move_to(row);
    read({.result = Destination{scan.prefix, scan}});
  });
}

void Window::decide(io::Decision decision) {
  const Study::Call record = [=, this] {
    study_.decide(review_.current(), decision, [=, this] {
      if (decision != io::Decision::none) step_to(review_.row() + 1);
    });
  };
  // The decision is on the saved result, so that must be the one that is shown.
  editor_.release();
  editor_.is_saved() ? record() : save(record);
}

void Window::once_saved(const Study::Call& then) {
  editor_.release();
  if (editor_.is_saved()) return then();
  ask_about_unsaved(
      *this, [=, this] { save(then); }, then);
}

void Window::save(const Study::Call& then) {
  editor_.release();
  if (!study_.corrections() || !study_.destination()) return save_elsewhere(then);
  after_saving_ = then;
  write(study_.destination()->prefix, /*overwrite=*/false);
}

void Window::save_elsewhere(const Study::Call& then) {
  ask_for_prefix(*this, scene_.scan->path(), [=, this](const auto& prefix) {
    after_saving_ = then;
    write(prefix, /*overwrite=*/false);
  });
}

void Window::write(const std::filesystem::path& prefix, bool overwrite) {
  editor_.release();
  settled_.stop();
  error_.hide();
  study_.save(prefix, overwrite);
}

void Window::closeEvent(QCloseEvent* event) {
  editor_.release();
  if (editor_.is_saved() || std::exchange(may_close_, false)) return;
  event->ignore();
  once_saved([this] {
    may_close_ = true;
    close();
  });
}

}  // namespace mixel::view
