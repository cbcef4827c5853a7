#pragma once

#include <QAction>
#include <QTimer>
#include <functional>
#include <optional>
#include <string>

#include "edit_bar.hpp"
#include "history.hpp"
#include "slice_view.hpp"
#include "study.hpp"

namespace mixel::view {

/// Turns the user's strokes into corrections, and has the study's fit follow them: a preview after each
/// stroke, and the exact fit after a pause.
class Editor : public Pen {
 public:
  struct Events {
    /// The corrections or the tool have changed.
    std::function<void()> changed;
    /// A click could not be carried out, for this reason. An empty one withdraws the last.
    std::function<void(const std::string&)> refused;
  };

  Editor(Scene& scene, Study& study, Events events);

  EditBar& bar() { return bar_; }
  QList<QAction*> history_actions() { return {&undo_, &redo_}; }

  /// Starts a new history from the study's corrections, which count as saved.
  void restart();
  /// Call it when the study has a new segmentation.
  void follow_segmentation();
  /// Enables what can be used at present.
  void refresh();

  bool is_saved() const { return history_.is_saved(); }
  void mark_saved() { history_.mark_saved(); }
  bool is_drawing() const { return last_.has_value(); }

  bool is_in_hand() const override { return bar_.tool() != Tool::cursor; }
  std::optional<double> radius_mm() const override;
  void press(Plane plane, const Place& place) override;
  void drag(Plane plane, const Place& place) override;
  void release() override;

 private:
  bool can_edit() const { return study_.can_correct() && scene_.result() != nullptr; }
  Edits edits_along(Plane plane, const Place& from, const Place& to) const;
  void apply(const Edits& edits);
  void travel(void (History::*step)());
  /// Asks for the fit that is missing, if any.
  void refit();

  Scene& scene_;
  Study& study_;
  Events events_;
  History history_;
  /// Where the stroke in progress has got to.
  std::optional<Place> last_;
  /// Fires when the user has paused after a preview.
  QTimer paused_;
  EditBar bar_;
  QAction undo_{"Undo", &bar_};
  QAction redo_{"Redo", &bar_};
};

}  // namespace mixel::view
