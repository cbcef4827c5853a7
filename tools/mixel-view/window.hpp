#pragma once

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QPushButton>
#include <QTimer>
#include <array>

#include "display_panel.hpp"
#include "editor.hpp"
#include "model_panel.hpp"
#include "result_panel.hpp"
#include "review_panel.hpp"
#include "slice_view.hpp"
#include "study.hpp"

namespace mixel::view {

class Window : public QMainWindow {
 public:
  /// `device` is as EngineOptions::device.
  explicit Window(const std::string& device = {});

  /// Shows the images once they are read, and segments them unless a saved result is named. A
  /// batch's output folder starts its review. This and open_result() first ask about unsaved corrections.
  void open(const io::SubjectFiles& files, const std::filesystem::path& result = {});
  void open(const std::filesystem::path& image) { open(io::SubjectFiles{.images = {image}}); }
  /// Of the images that are open.
  void open_result(const std::filesystem::path& prefix);

  /// In a window of its own.
  void open_change(const std::filesystem::path& file);

  const Study& study() const { return study_; }
  const Editor& editor() const { return editor_; }
  const Scene& scene() const { return scene_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  /// Images to be read, and what is to follow.
  struct Opening {
    io::SubjectFiles files;
    /// Unset, they are segmented. A batch's scan takes the place of the files.
    std::optional<Destination> result;
    bool keeps_corrections = false;
  };

  Study::Events study_events();
  void arrange();
  void add_file_menu();
  void add_subject_commands(QMenu& menu);
  void add_edit_menu();
  void add_run_menu();
  void add_view_menu();

  /// Opens the same first image with more files, and keeps the corrections.
  void extend(const io::SubjectFiles& files);
  void read(const Opening& opening);
  void load_result(const Destination& source);
  void step_to(int row);
  void decide(io::Decision decision);
  /// Goes on at once if no corrections are unsaved, and else once the user has saved or given them up.
  void once_saved(const Study::Call& then);
  /// A corrected result goes where it came from. `then` may be empty, and is called only after success.
  void save(const Study::Call& then);
  void save_elsewhere(const Study::Call& then);
  void write(const std::filesystem::path& prefix, bool overwrite);

  void segment(bool warm);
  void go_to(const Target& target);
  void user_changed_scene();
  void user_changed_corrections();
  void show_scan();
  void show_batch(std::vector<io::BatchScan> scans);
  void show_error(const std::string& message);
  void show_scene();
  void show_progress(const Progress& progress);
  void show_activity();

  Scene scene_;
  Study study_;
  Editor editor_;
  Opening opening_;
  Study::Call after_saving_;
  bool may_close_ = false;
  /// Fires when the user has stopped dragging.
  QTimer idle_;
  /// Fires when the user has stopped changing options.
  QTimer settled_;

  std::array<SliceView, 3> views_;
  ModelPanel model_;
  DisplayPanel display_;
  ResultPanel results_;
  ReviewPanel review_;
  QLabel error_;
  QLabel readout_;
  QProgressBar progress_;
  QLabel stage_;
  QPushButton segment_{"Segment"};
  QPushButton cancel_{"Cancel"};
  QPushButton save_{"Save…"};
};

}  // namespace mixel::view
