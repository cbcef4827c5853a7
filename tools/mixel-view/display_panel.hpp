#pragma once

#include <QGroupBox>
#include <QSlider>
#include <QSpinBox>
#include <functional>

#include "scene.hpp"

namespace mixel::view {

/// A scene's window, level and overlay opacity.
class DisplayPanel : public QGroupBox {
 public:
  /// `changed` is called after the user has changed the scene.
  DisplayPanel(Scene& scene, const std::function<void()>& changed);

  /// Follows the scene.
  void refresh();

 private:
  Scene& scene_;
  QDoubleSpinBox window_;
  QDoubleSpinBox level_;
  QSlider opacity_{Qt::Horizontal};
};

}  // namespace mixel::view
