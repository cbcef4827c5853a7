// The main window's menus.
#include <QMenuBar>

#include "dialogs.hpp"
#include "window.hpp"

namespace mixel::view {
namespace {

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
  QObject::connect(&menu, &QMenu::aboutToShow, [action, &button] {
    action->setText(button.text());
    action->setEnabled(button.isEnabled());
  });
  QObject::connect(
      &menu, &QMenu::aboutToHide, action, [action] { action->setEnabled(true); }, Qt::QueuedConnection);
  button.setToolTip(keys.toString(QKeySequence::NativeText));
}

}  // namespace

void Window::add_file_menu() {
  const auto choose = [this](bool folder) {
    ask_for_image(*this, folder ? "Open a DICOM folder" : "Open a volume", folder,
                  scene_.scan ? scene_.scan->path() : "", [this](const auto& path) { open(path); });
  };
  QMenu& menu = *menuBar()->addMenu("&File");
  add_command(menu, "&Open volume…", QKeySequence::Open, [=](bool) { choose(false); });
  add_command(menu, "Open &DICOM folder…", {"Ctrl+D"}, [=](bool) { choose(true); });
  add_command(menu, "Open a &batch's folder…", {},
              [this](bool) { ask_for_batch(*this, [this](const auto& folder) { open(folder); }); });
  add_command(menu, "Open a &change between visits…", {},
              [this](bool) { ask_for_change(*this, [this](const auto& file) { open_change(file); }); });
  menu.addSeparator();
  add_subject_commands(menu);
  menu.addSeparator();
  add_command(menu, save_, QKeySequence::Save);
  QAction* save_as = add_command(menu, "Save a&s…", {}, [this](bool) { save_elsewhere({}); });
  connect(&menu, &QMenu::aboutToShow, [this, save_as] { save_as->setEnabled(study_.can_save()); });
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
                      extend(files);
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

void Window::add_edit_menu() {
  QMenu& menu = *menuBar()->addMenu("&Edit");
  menu.addActions(editor_.history_actions());
  menu.addSeparator();
  menu.addActions(editor_.bar().tool_actions());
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

}  // namespace mixel::view
