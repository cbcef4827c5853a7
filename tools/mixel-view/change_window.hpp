#pragma once

#include <QCheckBox>
#include <QLabel>
#include <QListWidget>
#include <QMainWindow>
#include <QTimer>
#include <QTreeWidget>
#include <array>

#include "mixel/save_change.hpp"
#include "slice_view.hpp"
#include "worker.hpp"

namespace mixel::view {

/// A saved change. It shows one visit at a time in the midway space, or flickers between it and the one
/// before, in which the eye catches whatever differs.
class ChangeWindow : public QMainWindow {
 public:
  /// Reads the files off the GUI thread. `file` is as for io::load_change().
  explicit ChangeWindow(const std::filesystem::path& file, QWidget* parent = nullptr);
  ~ChangeWindow() override;

  const Scene& scene() const { return scene_; }

 private:
  void arrange();
  void load(const std::filesystem::path& file);
  void show_change();
  void choose_visit(int visit);
  void go_to_lesion(int row);
  void flicker();
  void show_scene();

  Scene scene_;
  std::shared_ptr<const io::SavedChange> change_;
  std::array<SliceView, 3> views_;
  QLabel verdict_{"Reading…"};
  QLabel shown_;
  QListWidget visits_;
  QCheckBox flickers_{"&Flicker with the visit before (F)"};
  QCheckBox tints_{"C&olour the changed lesions (O)"};
  QCheckBox radiological_{"&Radiological convention (R)"};
  QListWidget lesions_;
  QTreeWidget volumes_;
  QTimer beat_;
  CancelToken cancel_;
  /// It comes last, because its destructor waits for the reading.
  Worker reader_;
};

}  // namespace mixel::view
