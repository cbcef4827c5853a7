#pragma once

#include <QActionGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QSpinBox>
#include <QToolBar>
#include <functional>

#include "edits.hpp"

namespace mixel::view {

/// What the left button does in a slice.
enum class Tool { cursor, brush, eraser, out_of_brain, leave_to_mixel, delete_lesion, grow_lesion };

/// The choice of a tool, of its structure and of its size.
class EditBar : public QToolBar {
 public:
  /// `changed` is called after the user has changed any of them.
  explicit EditBar(const std::function<void()>& changed);

  Tool tool() const { return static_cast<Tool>(tools_.checkedAction()->data().toInt()); }
  std::uint8_t structure() const { return static_cast<std::uint8_t>(structure_.currentData().toInt()); }
  Brush brush() const { return {radius_.value(), ball_.isChecked()}; }
  /// For a menu.
  QList<QAction*> tool_actions() const { return tools_.actions(); }

  /// The chosen structure stays if it is among them.
  void offer(const std::vector<Structure>& structures);
  /// A code that is not offered is ignored.
  void choose_structure(int code);

 private:
  QActionGroup tools_{this};
  QComboBox structure_;
  QDoubleSpinBox radius_;
  QCheckBox ball_{"3D"};
};

}  // namespace mixel::view
