#include "window.hpp"

#include <QDropEvent>
#include <QGridLayout>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>
#include <QUrl>
#include <algorithm>
#include <utility>

#include "change_window.hpp"
#include "dialogs.hpp"
#include "readout.hpp"
#include "support/path_text.hpp"

namespace mixel::view {
namespace {

constexpr double chunk_ms_while_dragging = 1;
/// Still less than a frame, for the sake of other windows.
constexpr double chunk_ms_while_idle = 10;
constexpr int pause_ms = 250;
/// How long the status bar tells why a click did nothing. A banner would move the slices under the mouse.
constexpr int refusal_ms = 8000;

/// None unless all are local.
std::vector<std::filesystem::path> dropped_files(const QDropEvent& event) {
  std::vector<std::filesystem::path> files;
  for (const QUrl& url : event.mimeData()->urls()) {
    if (!url.isLocalFile()) return {};
    files.push_back(to_path(url.toLocalFile()));
  }
  return files;
}

}  // namespace

Window::Window(const std::string& device)
    : study_(
          [this](Study::Call call) {
            QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
          },
          study_events()),
      editor_(scene_, study_,
              {.changed = [this] { user_changed_corrections(); },
               .refused =
                   [this](const std::string& reason) {
                     statusBar()->showMessage(QString::fromStdString(reason), refusal_ms);
                   }}),
      views_{{{scene_, Plane::coronal, [this] { user_changed_scene(); }, &editor_},
              {scene_, Plane::sagittal, [this] { user_changed_scene(); }, &editor_},
              {scene_, Plane::axial, [this] { user_changed_scene(); }, &editor_}}},
      model_(device, [this] { settled_.start(); }),
      display_(scene_, [this] { user_changed_scene(); }),
      results_([this](const Target& target) { go_to(target); }),
      review_([this](int row) { step_to(row); }, [this](io::Decision decision) { decide(decision); }) {
  for (QTimer* timer : {&idle_, &settled_}) {
    timer->setSingleShot(true);
    timer->setInterval(pause_ms);
  }
  study_.set_chunk_ms(chunk_ms_while_idle);
  connect(&idle_, &QTimer::timeout, [this] { study_.set_chunk_ms(chunk_ms_while_idle); });
  connect(&settled_, &QTimer::timeout, [this] { segment(/*warm=*/true); });
  connect(&segment_, &QPushButton::clicked, [this] { segment(/*warm=*/false); });
  connect(&cancel_, &QPushButton::clicked, [this] {
    settled_.stop();
    study_.cancel();
    stage_.setText("Cancelled");
  });
  connect(&save_, &QPushButton::clicked, [this] { save({}); });
  arrange();
  add_file_menu();
  add_edit_menu();
  add_run_menu();
  add_view_menu();
  setAcceptDrops(true);
  setWindowTitle("mixel-view");
  resize(1180, 820);
  show_activity();
}

Study::Events Window::study_events() {
  return {
      .devices_found =
          [this](const DeviceList& list) {
            model_.add_devices(list);
            for (const std::string& warning : list.warnings) results_.add_note(warning);
          },
      .series_needed =
          [this](const auto& files, const auto& series) {
            ask_for_series(*this, series, files.likely_contrast, [this, files](std::size_t chosen) {
              Opening completed = opening_;
              completed.files = files;
              completed.files.series.push_back({.index = chosen});
              read(completed);
            });
          },
      .opened = [this] { show_scan(); },
      .progressed = [this](const Progress& progress) { show_progress(progress); },
      .previewed =
          [this](std::shared_ptr<const Labels> labels) {
            scene_.labels = std::move(labels);
            for (SliceView& view : views_) view.update();
          },
      .corrections_replaced = [this] { editor_.restart(); },
      .segmented =
          [this] {
            const Segmentation& done = *study_.segmentation();
            results_.show_segmentation(done);
            if (!done.is_preview) model_.show_smoothing(done.result.smoothing);
            editor_.follow_segmentation();
          },
      .overwrite_needed =
          [this](const auto& prefix, const auto& file) {
            // The save has stopped any fit, and the user may not go on with it.
            study_.refit();
            ask_to_overwrite(*this, file, [this, prefix] { write(prefix, /*overwrite=*/true); });
          },
      .corrections_saved = [this] { editor_.mark_saved(); },
      .saved =
          [this](const auto& prefix) {
            results_.add_note("Saved " + support::text_of(prefix) + "_*");
            if (const Study::Call then = std::exchange(after_saving_, {})) then();
          },
      .batch_opened = [this](std::vector<io::BatchScan> scans) { show_batch(std::move(scans)); },
      .reviewed = [this](const io::BatchScan& scan) { review_.renew(scan); },
      .noticed = [this](const std::string& notice) { results_.add_note(notice); },
      .failed = [this](const std::string& message) { show_error(message); },
      .activity_changed = [this] { show_activity(); },
  };
}

void Window::arrange() {
  error_.setObjectName("error");
  error_.setTextFormat(Qt::PlainText);
  error_.setTextInteractionFlags(Qt::TextSelectableByMouse);
  error_.setWordWrap(true);
  error_.setStyleSheet("background: #a4262c; color: white; padding: 8px");
  error_.hide();
  progress_.setTextVisible(false);

  auto* buttons = new QHBoxLayout;
  for (QPushButton* button : {&segment_, &cancel_, &save_}) buttons->addWidget(button);
  segment_.setObjectName("segment");
  cancel_.setObjectName("cancel");
  save_.setObjectName("save");
  auto* side = new QVBoxLayout;
  side->setContentsMargins(6, 6, 6, 6);
  side->setSpacing(6);
  side->addWidget(&display_);
  side->addWidget(&model_);
  side->addLayout(buttons);
  side->addWidget(&progress_);
  side->addWidget(&stage_);
  side->addStretch();

  setCentralWidget(new QWidget);
  auto* grid = new QGridLayout(centralWidget());
  grid->setContentsMargins({});
  grid->setSpacing(2);
  grid->addWidget(&error_, 0, 0, 1, 3);
  for (int i = 0; i < 3; ++i) grid->addWidget(&views_[i], 1 + i / 2, i % 2);
  grid->addWidget(&results_, 2, 1);
  grid->addLayout(side, 1, 2, 2, 1);
  for (int i = 0; i < 2; ++i) {
    grid->setColumnStretch(i, 1);
    grid->setRowStretch(1 + i, 1);
  }
  readout_.setObjectName("readout");
  readout_.setTextFormat(Qt::PlainText);
  readout_.setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  addToolBar(&editor_.bar());
  addDockWidget(Qt::LeftDockWidgetArea, &review_);
  review_.hide();
  statusBar()->addWidget(&readout_, 1);
  views_[0].setFocus();
}

void Window::open_change(const std::filesystem::path& file) {
  auto* other = new ChangeWindow(file, this);
  other->setAttribute(Qt::WA_DeleteOnClose);
  other->show();
}

void Window::segment(bool warm) {
  if (!scene_.scan) return;
  editor_.release();
  settled_.stop();
  error_.hide();
  study_.segment(model_.request(), warm);
}

void Window::dragEnterEvent(QDragEnterEvent* event) {
  if (!dropped_files(*event).empty()) event->acceptProposedAction();
}

void Window::dropEvent(QDropEvent* event) {
  const std::vector<std::filesystem::path> files = dropped_files(*event);
  if (scene_.scan && files.size() == 1 && support::text_of(files[0]).ends_with("_stats.json")) {
    open_result(files[0]);
  } else if (files.size() == 1 && io::names_change(files[0])) {
    open_change(files[0]);
  } else if (!files.empty()) {
    open(io::SubjectFiles{.images = files});
  }
}

void Window::go_to(const Target& target) {
  if (const auto place = place_of(scene_, target)) scene_.go_to(*place);
  if (const auto* region = std::get_if<target::Region>(&target)) editor_.bar().choose_structure(region->code);
  user_changed_scene();
}

void Window::user_changed_scene() {
  study_.set_chunk_ms(chunk_ms_while_dragging);
  idle_.start();
  show_scene();
}

void Window::user_changed_corrections() {
  // Small chunks would slow the preview that follows a stroke.
  study_.set_chunk_ms(editor_.is_drawing() ? chunk_ms_while_dragging : chunk_ms_while_idle);
  show_activity();
}

void Window::show_scan() {
  const auto before = std::exchange(scene_.scan, study_.scan());
  const Place cursor = scene_.cursor;
  scene_.done.reset();
  scene_.labels.reset();
  scene_.channel = 0;
  scene_.reset_view();
  // Adding an image or a mask does not lose the place.
  if (before && before->path() == scene_.scan->path() &&
      before->subject.geometry().describe() == scene_.scan->subject.geometry().describe()) {
    scene_.cursor = cursor;
  }
  // Qt puts a star in place of "[*]" while there is unsaved work.
  setWindowTitle(to_text(scene_.scan->path()).replace("[*]", "[*][*]") + "[*] - mixel-view");
  results_.show_scan(*scene_.scan);
  opening_.result ? load_result(*opening_.result) : segment(/*warm=*/false);
}

void Window::show_batch(std::vector<io::BatchScan> scans) {
  if (scans.empty()) return show_error("No scan of this batch has a result.");
  // The slices keep their size, if the screen has room.
  if (review_.isHidden() && !isMaximized())
    resize(
        std::max(width(), std::min(width() + review_.sizeHint().width(), screen()->availableSize().width())),
        height());
  const int first = review_.show_batch(std::move(scans));
  // The user has answered for any unsaved work already.
  const io::BatchScan& scan = review_.move_to(first);
  read({.result = Destination{scan.prefix, scan}});
}

void Window::show_error(const std::string& message) {
  error_.setText(QString::fromStdString(message));
  error_.show();
}

void Window::show_scene() {
  for (SliceView& view : views_) view.update();
  display_.refresh();
  results_.follow(scene_.shown_overlay());
  if (!scene_.scan) return;
  readout_.setText(describe_cursor(scene_));
}

void Window::show_progress(const Progress& progress) {
  QString text = QString::fromStdString(progress.stage);
  if (progress.round > 0) text += QString(", round %1").arg(progress.round);
  stage_.setText(text.left(1).toUpper() + text.mid(1));
  // With a maximum of 0, the bar shows only that something goes on.
  progress_.setMaximum(progress.done > 0 ? 100 : 0);
  progress_.setValue(qRound(100 * progress.done));
}

void Window::show_activity() {
  const std::shared_ptr<const Segmentation>& done = study_.segmentation();
  segment_.setEnabled(scene_.scan != nullptr);
  cancel_.setEnabled(study_.busy());
  save_.setEnabled(study_.can_save());
  save_.setText(study_.corrections() && study_.destination() ? "Save" : "Save…");
  results_.set_outdated(study_.segmenting(), study_.segmenting() || !study_.is_up_to_date());
  editor_.refresh();
  review_.follow(study_.is_in_flux() ? std::nullopt : study_.destination());
  if (scene_.scan) setWindowModified(!editor_.is_saved());
  progress_.setVisible(study_.busy());
  if (!study_.busy()) stage_.clear();
  // The labels of a round must not outlast their run, or the overlay would differ from what is saved.
  if (!study_.segmenting()) {
    scene_.done = done;
    if (scene_.scan && !scene_.image(scene_.channel)) scene_.show_channel(0);
    scene_.labels = done ? std::shared_ptr<const Labels>(done, &done->result.labels) : nullptr;
  }
  show_scene();
}

}  // namespace mixel::view
