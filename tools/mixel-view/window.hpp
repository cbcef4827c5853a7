#pragma once

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <array>

#include "display_panel.hpp"
#include "model_panel.hpp"
#include "result_panel.hpp"
#include "slice_view.hpp"
#include "study.hpp"

namespace mixel::view {

class Window : public QMainWindow {
 public:
  /// `device` is as EngineOptions::device.
  explicit Window(const std::string& device = {});

  /// Shows the images once they are read, and segments them unless a saved result is named.
  void open(const io::SubjectFiles& files, const std::filesystem::path& result = {});
  void open(const std::filesystem::path& image) { open(io::SubjectFiles{.images = {image}}); }
  /// Of the images that are open.
  void open_result(const std::filesystem::path& prefix);

  /// In a window of its own.
  void open_change(const std::filesystem::path& file);

  const Study& study() const { return study_; }
  const Scene& scene() const { return scene_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  Study::Events study_events();
  void arrange();
  void add_file_menu();
  void add_subject_commands(QMenu& menu);
  void add_run_menu();
  void add_view_menu();

  void segment(bool warm);
  void save(const std::filesystem::path& prefix, bool overwrite);
  void go_to_structure(int code);
  void user_changed_scene();
  void show_scan();
  void show_scene();
  void show_progress(const Progress& progress);
  void show_activity();

  Scene scene_;
  Study study_;
  /// The saved result that goes with the images being read, if any.
  std::filesystem::path wanted_result_;
  /// Fires when the user has stopped dragging.
  QTimer idle_;
  /// Fires when the user has stopped changing options.
  QTimer settled_;

  std::array<SliceView, 3> views_;
  ModelPanel model_;
  DisplayPanel display_;
  ResultPanel results_;
  QLabel error_;
  QLabel readout_;
  QProgressBar progress_;
  QLabel stage_;
  QPushButton segment_{"Segment"};
  QPushButton cancel_{"Cancel"};
  QPushButton save_{"Save…"};
};

}  // namespace mixel::view
