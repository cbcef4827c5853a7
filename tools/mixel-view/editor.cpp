#include "editor.hpp"

#include <utility>

#include "mixel/corrections.hpp"

namespace mixel::view {
namespace {

/// Longer than the gap between the strokes of one correction.
constexpr int exact_fit_after_ms = 1000;

}  // namespace

Editor::Editor(Scene& scene, Study& study, Events events)
    : scene_(scene), study_(study), events_(std::move(events)), bar_([this] {
        // The first stroke is then as quick as the others.
        if (is_in_hand()) study_.prepare_to_correct();
        events_.changed();
      }) {
  undo_.setShortcut(QKeySequence::Undo);
  redo_.setShortcuts({QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")});
  bar_.addActions(history_actions());
  QObject::connect(&undo_, &QAction::triggered, [this] { travel(&History::undo); });
  QObject::connect(&redo_, &QAction::triggered, [this] { travel(&History::redo); });
  paused_.setSingleShot(true);
  paused_.setInterval(exact_fit_after_ms);
  QObject::connect(&paused_, &QTimer::timeout, [this] { study_.refit(); });
}

void Editor::restart() {
  history_ = History(study_.corrections(), study_.scan()->subject.geometry().grid().voxels());
  scene_.corrections = history_.current();
  last_.reset();
  paused_.stop();
}

void Editor::follow_segmentation() {
  const Segmentation& done = *study_.segmentation();
  if (done.result.anatomy && !done.is_preview) bar_.offer(done.result.anatomy->structures);
  if (!study_.is_up_to_date() && !is_drawing()) paused_.start();
}

void Editor::refresh() {
  undo_.setEnabled(study_.can_correct() && history_.can_undo());
  redo_.setEnabled(study_.can_correct() && history_.can_redo());
}

std::optional<double> Editor::radius_mm() const {
  const Tool tool = bar_.tool();
  if (tool == Tool::cursor || tool == Tool::delete_lesion || tool == Tool::grow_lesion) return std::nullopt;
  return bar_.brush().radius_mm;
}

void Editor::press(Plane plane, const Place& place) {
  release();
  events_.refused(study_.obstacle_to_correcting());
  if (!can_edit()) return;
  try {
    const Edits edits = edits_along(plane, place, place);
    last_ = place;
    paused_.stop();
    study_.abandon_exact_fit();
    apply(edits);
  } catch (const InputError& error) {
    events_.refused(error.what());
  }
}

void Editor::drag(Plane plane, const Place& place) {
  if (!last_ || *last_ == place || !radius_mm() || !can_edit()) return;
  // The wheel may have changed the slice in mid-stroke.
  const int through = axes_of(plane).through;
  const Place from = (*last_)[through] == place[through] ? *last_ : place;
  last_ = place;
  apply(edits_along(plane, from, place));
}

void Editor::release() {
  if (!std::exchange(last_, std::nullopt)) return;
  history_.end_step();
  refit();
}

Edits Editor::edits_along(Plane plane, const Place& from, const Place& to) const {
  const Tool tool = bar_.tool();
  if (tool == Tool::delete_lesion) return delete_lesion(scene_, to);
  if (tool == Tool::grow_lesion) return grow_lesion(scene_, to);
  const std::vector<Place> places = swept_by(bar_.brush(), scene_.scan->voxel_axes, plane, from, to);
  if (tool == Tool::eraser) return erase(scene_, places, bar_.structure());
  if (tool == Tool::brush) return fill(scene_, places, bar_.structure());
  return fill(scene_, places, tool == Tool::out_of_brain ? not_brain : uncorrected);
}

void Editor::apply(const Edits& edits) {
  history_.apply(edits);
  scene_.corrections = history_.current();
  events_.changed();
}

void Editor::travel(void (History::*step)()) {
  last_.reset();
  (history_.*step)();
  scene_.corrections = history_.current();
  refit();
}

void Editor::refit() {
  if (history_.current() != study_.corrections()) {
    paused_.stop();
    study_.correct(history_.snapshot());
  } else if (!study_.is_up_to_date()) {
    paused_.start();
  }
  events_.changed();
}

}  // namespace mixel::view
