#pragma once

#include <QTransform>
#include <QWidget>
#include <functional>
#include <optional>

#include "scene.hpp"

namespace mixel::view {

/// A tool that takes the left button over from the cursor. Its places may lie outside the volume.
class Pen {
 public:
  virtual ~Pen() = default;

  virtual bool is_in_hand() const = 0;
  /// Of the circle to show around the mouse, if any.
  virtual std::optional<double> radius_mm() const = 0;
  virtual void press(Plane plane, const Place& place) = 0;
  virtual void drag(Plane plane, const Place& place) = 0;
  virtual void release() = 0;
};

/// One plane of a scene, which the mouse and the keys steer.
class SliceView : public QWidget {
 public:
  /// `changed` is called after the user has changed the scene.
  SliceView(Scene& scene, Plane plane, std::function<void()> changed, Pen* pen = nullptr);

  /// From voxels of the slice, counted from the subject's lower left, to this widget's pixels.
  QTransform to_screen() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  bool mirrored() const { return scene_.radiological && plane_ != Plane::sagittal; }
  void move_cursor(int axis, double to);
  Place place_under_mouse() const;
  void paint_pen(QPainter& painter) const;
  void paint_cursor(QPainter& painter) const;
  void paint_thickness_scale(QPainter& painter) const;
  void paint_marks(QPainter& painter) const;

  Scene& scene_;
  Plane plane_;
  PlaneAxes axes_;
  std::function<void()> changed_;
  Pen* pen_;
  bool is_drawing_ = false;
  QPointF last_mouse_;
  /// A touchpad sends fractions of a notch.
  int unspent_wheel_ = 0;
};

}  // namespace mixel::view
