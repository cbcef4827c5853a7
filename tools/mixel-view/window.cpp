#include "window.hpp"

#include <QDropEvent>
#include <QGridLayout>
#include <QMenuBar>
#include <QMimeData>
#include <QStatusBar>
#include <QUrl>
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

QAction* add_command(QMenu& menu, const QString& text, const QKeySequence& keys,
                     const std::function<void(bool checked)>& run) {
  QAction* action = menu.addAction(text);
  action->setShortcut(keys);
  QObject::connect(action, &QAction::triggered, run);
  return action;
}

/// A menu entry that presses the button, and is enabled when that is.
void add_command(QMenu& menu, QPushButton& button, const QKeySequence& keys) {
  QAction* action = add_command(menu, button.text(), keys, [&button](bool) { button.click(); });
  QObject::connect(&menu, &QMenu::aboutToShow, [action, &button] { action->setEnabled(button.isEnabled()); });
  QObject::connect(
      &menu, &QMenu::aboutToHide, action, [action] { action->setEnabled(true); }, Qt::QueuedConnection);
  button.setToolTip(keys.toString(QKeySequence::NativeText));
}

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
      views_{{{scene_, Plane::coronal, [this] { user_changed_scene(); }},
              {scene_, Plane::sagittal, [this] { user_changed_scene(); }},
              {scene_, Plane::axial, [this] { user_changed_scene(); }}}},
      model_(device, [this] { settled_.start(); }),
      display_(scene_, [this] { user_changed_scene(); }),
      results_([this](int code) { go_to_structure(code); }) {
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
  connect(&save_, &QPushButton::clicked, [this] {
    ask_for_prefix(*this, scene_.scan->path(),
                   [this](const auto& prefix) { save(prefix, /*overwrite=*/false); });
  });
  arrange();
  add_file_menu();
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
              io::SubjectFiles completed = files;
              completed.series.push_back({.index = chosen});
              open(completed, wanted_result_);
            });
          },
      .opened = [this] { show_scan(); },
      .progressed = [this](const Progress& progress) { show_progress(progress); },
      .previewed =
          [this](std::shared_ptr<const Labels> labels) {
            scene_.labels = std::move(labels);
            for (SliceView& view : views_) view.update();
          },
      .segmented =
          [this] {
            results_.show_segmentation(*study_.segmentation());
            model_.show_smoothing(study_.segmentation()->result.smoothing);
          },
      .overwrite_needed =
          [this](const auto& prefix, const auto& file) {
            ask_to_overwrite(*this, file, [this, prefix] { save(prefix, /*overwrite=*/true); });
          },
      .saved = [this](const auto& prefix) { results_.add_note("Saved " + support::text_of(prefix) + "_*"); },
      .noticed = [this](const std::string& notice) { results_.add_note(notice); },
      .failed =
          [this](const std::string& message) {
            error_.setText(QString::fromStdString(message));
            error_.show();
          },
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
  statusBar()->addWidget(&readout_, 1);
  views_[0].setFocus();
}

void Window::add_file_menu() {
  const auto choose = [this](bool folder) {
    ask_for_image(*this, folder ? "Open a DICOM folder" : "Open a volume", folder,
                  scene_.scan ? scene_.scan->path() : "", [this](const auto& path) { open(path); });
  };
  QMenu& menu = *menuBar()->addMenu("&File");
  add_command(menu, "&Open volume…", QKeySequence::Open, [=](bool) { choose(false); });
  add_command(menu, "Open &DICOM folder…", {"Ctrl+D"}, [=](bool) { choose(true); });
  add_command(menu, "Open a &change between visits…", {},
              [this](bool) { ask_for_change(*this, [this](const auto& file) { open_change(file); }); });
  menu.addSeparator();
  add_subject_commands(menu);
  menu.addSeparator();
  add_command(menu, save_, QKeySequence::Save);
  menu.addSeparator();
  add_command(menu, "&Quit", {"Ctrl+Q"}, [this](bool) { close(); });
}

void Window::add_subject_commands(QMenu& menu) {
  using Path = std::filesystem::path;
  const auto add = [&](const QString& text, const std::function<void()>& run) {
    QAction* action = add_command(menu, text, {}, [this, run](bool) {
      if (scene_.scan) run();
    });
    connect(&menu, &QMenu::aboutToShow, [this, action] { action->setEnabled(scene_.scan != nullptr); });
  };
  const auto add_file = [&](const QString& text, bool folder, void (*put)(io::SubjectFiles&, const Path&)) {
    add(text + "…", [=, this] {
      ask_for_image(*this, QString(text).remove('&'), folder, scene_.scan->path(),
                    [=, this](const Path& path) {
                      io::SubjectFiles files = scene_.scan->files;
                      put(files, path);
                      open(files);
                    });
    });
  };
  const auto as_image = [](io::SubjectFiles& files, const Path& path) { files.images.push_back(path); };
  add_file("&Add an image", false, as_image);
  add_file("Add a DICOM &folder", true, as_image);
  add_file("Use a brain &mask", false, [](io::SubjectFiles& files, const Path& path) { files.mask = path; });
  add_file("Use a &lesion mask", false,
           [](io::SubjectFiles& files, const Path& path) { files.lesions = path; });
  add("Open a saved &result…", [this] {
    ask_for_result(*this, scene_.scan->path(), [this](const Path& file) { open_result(file); });
  });
}

void Window::add_run_menu() {
  QMenu& menu = *menuBar()->addMenu("&Run");
  add_command(menu, segment_, {"F5"});
  add_command(menu, cancel_, {"Esc"});
}

void Window::add_view_menu() {
  QMenu& menu = *menuBar()->addMenu("&View");
  const auto add_switch = [&](const QString& text, const QKeySequence& keys, bool& setting) {
    QAction* action = add_command(menu, text, keys, [this, &setting](bool checked) {
      setting = checked;
      show_scene();
    });
    action->setCheckable(true);
    action->setChecked(setting);
  };
  add_switch("&Overlay", {"O"}, scene_.show_labels);
  add_command(menu, "Next &image", {"I"}, [this](bool) {
    if (scene_.scan) scene_.show_channel(scene_.channel + 1);
    show_scene();
  });
  add_switch("&Radiological convention", {"R"}, scene_.radiological);
  add_command(menu, "Reset &view", {"Ctrl+0"}, [this](bool) {
    if (scene_.scan) scene_.reset_view();
    show_scene();
  });
}

void Window::open(const io::SubjectFiles& files, const std::filesystem::path& result) {
  error_.hide();
  wanted_result_ = result;
  study_.open(files);
}

void Window::open_result(const std::filesystem::path& prefix) {
  settled_.stop();
  error_.hide();
  study_.load_result(prefix);
}

void Window::open_change(const std::filesystem::path& file) {
  auto* other = new ChangeWindow(file, this);
  other->setAttribute(Qt::WA_DeleteOnClose);
  other->show();
}

void Window::segment(bool warm) {
  if (!scene_.scan) return;
  settled_.stop();
  error_.hide();
  study_.segment(model_.request(), warm);
}

void Window::save(const std::filesystem::path& prefix, bool overwrite) {
  error_.hide();
  study_.save(prefix, overwrite);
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

void Window::go_to_structure(int code) {
  if (const auto place = middle_of_structure(scene_, code)) scene_.cursor = *place;
  user_changed_scene();
}

void Window::user_changed_scene() {
  study_.set_chunk_ms(chunk_ms_while_dragging);
  idle_.start();
  show_scene();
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
  setWindowTitle(to_text(scene_.scan->path()) + " - mixel-view");
  results_.show_scan(*scene_.scan);
  wanted_result_.empty() ? segment(/*warm=*/false) : open_result(wanted_result_);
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
  save_.setEnabled(done && done->loaded_from.empty() && !study_.busy());
  results_.set_outdated(study_.segmenting());
  progress_.setVisible(study_.busy());
  if (!study_.busy()) stage_.clear();
  // A preview must not outlast its run, or the overlay would differ from what is saved.
  if (!study_.segmenting()) {
    scene_.done = done;
    if (scene_.scan && !scene_.image(scene_.channel)) scene_.show_channel(0);
    scene_.labels = done ? std::shared_ptr<const Labels>(done, &done->result.labels) : nullptr;
  }
  show_scene();
}

}  // namespace mixel::view
