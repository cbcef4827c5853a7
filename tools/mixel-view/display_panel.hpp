#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QGroupBox>
#include <QSlider>
#include <QSpinBox>
#include <functional>

#include "scene.hpp"

namespace mixel::view {

/// A scene's image, window and overlay.
class DisplayPanel : public QGroupBox {
 public:
  /// `changed` is called after the user has changed the scene.
  DisplayPanel(Scene& scene, const std::function<void()>& changed);

  /// Follows the scene.
  void refresh();

 private:
  void refresh_choices();

  Scene& scene_;
  QComboBox channel_;
  QCheckBox checkerboard_{"Checkerboard with the first"};
  QComboBox overlay_;
  QCheckBox outlines_{"Outlines"};
  QDoubleSpinBox window_;
  QDoubleSpinBox level_;
  QSlider opacity_{Qt::Horizontal};
};

}  // namespace mixel::view
