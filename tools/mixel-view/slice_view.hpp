#pragma once

#include <QTransform>
#include <QWidget>
#include <functional>

#include "scene.hpp"

namespace mixel::view {

/// One plane of a scene, which the mouse and the keys steer.
class SliceView : public QWidget {
 public:
  /// `changed` is called after the user has changed the scene.
  SliceView(Scene& scene, Plane plane, std::function<void()> changed);

  /// From voxels of the slice, counted from the subject's lower left, to this widget's pixels.
  QTransform to_screen() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  bool mirrored() const { return scene_.radiological && plane_ != Plane::sagittal; }
  void move_cursor(int axis, double to);
  void paint_cursor(QPainter& painter) const;
  void paint_thickness_scale(QPainter& painter) const;
  void paint_marks(QPainter& painter) const;

  Scene& scene_;
  Plane plane_;
  PlaneAxes axes_;
  std::function<void()> changed_;
  QPointF last_mouse_;
  /// A touchpad sends fractions of a notch.
  int unspent_wheel_ = 0;
};

}  // namespace mixel::view
