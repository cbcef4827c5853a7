#include "slice_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <utility>

#include "outlines.hpp"
#include "support/thickness_colours.hpp"

namespace mixel::view {
namespace {

constexpr std::array plane_names{"Sagittal", "Coronal", "Axial"};
constexpr std::array<std::array<const char*, 2>, 3> axis_ends{{{"L", "R"}, {"P", "A"}, {"I", "S"}}};
constexpr int mark_margin = 20;

}  // namespace

SliceView::SliceView(Scene& scene, Plane plane, std::function<void()> changed, Pen* pen)
    : scene_(scene), plane_(plane), axes_(axes_of(plane)), changed_(std::move(changed)), pen_(pen) {
  setObjectName(plane_names[axes_.through]);
  setAccessibleName(objectName());
  setMinimumSize(200, 200);
  setFocusPolicy(Qt::WheelFocus);
  setMouseTracking(pen != nullptr);
  setCursor(Qt::CrossCursor);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

QTransform SliceView::to_screen() const {
  const VoxelAxes& voxel_axes = scene_.scan->voxel_axes;
  // The same in all three views.
  const double pixels_per_mm =
      scene_.zoom *
      std::min((width() - 2 * mark_margin) / std::max(voxel_axes.extent_mm(0), voxel_axes.extent_mm(1)),
               (height() - 2 * mark_margin) / std::max(voxel_axes.extent_mm(1), voxel_axes.extent_mm(2)));
  return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
      .scale(mirrored() ? -pixels_per_mm : pixels_per_mm, -pixels_per_mm)
      .scale(voxel_axes.spacing_mm(axes_.across), voxel_axes.spacing_mm(axes_.up))
      .translate(-scene_.centre[axes_.across], -scene_.centre[axes_.up]);
}

void SliceView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), Qt::black);
  if (!scene_.scan) {
    painter.setPen(Qt::gray);
    if (plane_ == Plane::coronal && window()->acceptDrops()) {
      painter.drawText(rect(), Qt::AlignCenter, "Open a volume or a DICOM folder,\nor drop one here.");
    }
    return;
  }
  const VoxelAxes& voxel_axes = scene_.scan->voxel_axes;
  const Slice slice = scene_.slice(plane_);
  const QSize voxels(voxel_axes.size(axes_.across), voxel_axes.size(axes_.up));
  painter.setTransform(to_screen());
  painter.drawImage(0, 0,
                    QImage(reinterpret_cast<const uchar*>(slice.pixels.data()), voxels.width(),
                           voxels.height(), QImage::Format_RGB32));
  painter.resetTransform();
  if (!slice.outlined.empty()) paint_outlines(painter, slice.outlined, voxels, to_screen());
  paint_cursor(painter);
  paint_pen(painter);
  if (plane_ == Plane::axial && scene_.show_labels && scene_.shown_overlay() == Overlay::thickness)
    paint_thickness_scale(painter);
  paint_marks(painter);
}

void SliceView::paint_thickness_scale(QPainter& painter) const {
  using support::thickest_shown_mm;
  using support::thinnest_shown_mm;
  const int line = fontMetrics().height();
  const int label_width = fontMetrics().horizontalAdvance("0 mm");
  const int length = std::min(8 * line, height() / 2 - 3 * line);
  const QRect bar(width() - label_width - 24, height() - line - length, 12, length);
  painter.fillRect(bar.adjusted(-4, -line / 2, label_width + 8, line / 2), QColor(0, 0, 0, 170));
  QLinearGradient scale(bar.bottomLeft(), bar.topLeft());
  for (double k = 0; const std::uint32_t rgb : support::thickness_colours)
    scale.setColorAt(k++ / (support::thickness_colours.size() - 1), QColor(rgb));
  painter.fillRect(bar, scale);
  painter.setPen(Qt::lightGray);
  for (int mm = thinnest_shown_mm; mm <= thickest_shown_mm; ++mm) {
    const int y = bar.bottom() - length * (mm - thinnest_shown_mm) / (thickest_shown_mm - thinnest_shown_mm);
    painter.drawText(QRect(bar.right() + 6, y - line / 2, label_width + 4, line), QString("%1 mm").arg(mm));
  }
}

void SliceView::paint_cursor(QPainter& painter) const {
  constexpr int gap = 8;
  const QPointF at =
      to_screen().map(QPointF(scene_.cursor[axes_.across] + 0.5, scene_.cursor[axes_.up] + 0.5));
  const QRectF inner = QRectF(rect()).adjusted(mark_margin, mark_margin, -mark_margin, -mark_margin);
  painter.save();
  painter.setClipRect(inner);
  painter.setPen(QColor(80, 255, 140, 130));
  for (const QPointF& away : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)}) {
    painter.drawLine(at + gap * away, at + scene_.zoom * (width() + height()) * away);
  }
  painter.restore();
}

void SliceView::paint_pen(QPainter& painter) const {
  const std::optional<double> radius_mm = pen_ != nullptr && underMouse() ? pen_->radius_mm() : std::nullopt;
  if (!radius_mm) return;
  const Place place = place_under_mouse();
  const auto voxels = [&](int axis) {
    return std::max(*radius_mm / scene_.scan->voxel_axes.spacing_mm(axis), 0.5);
  };
  const QPointF centre(place[axes_.across] + 0.5, place[axes_.up] + 0.5);
  const QPointF reach(voxels(axes_.across), voxels(axes_.up));
  painter.setPen(Qt::white);
  painter.drawEllipse(to_screen().mapRect(QRectF(centre - reach, centre + reach)));
}

void SliceView::paint_marks(QPainter& painter) const {
  const QRect frame = rect().adjusted(4, 2, -4, -2);
  const auto mark = [&](Qt::Alignment where, const QString& text) {
    // The backing keeps it legible over a zoomed image.
    painter.fillRect(painter.boundingRect(frame, where, text).adjusted(-2, 0, 2, 0), QColor(0, 0, 0, 170));
    painter.drawText(frame, where, text);
  };
  painter.setPen(Qt::lightGray);
  mark(Qt::AlignLeft | Qt::AlignTop, QString("%1 %2/%3")
                                         .arg(objectName())
                                         .arg(scene_.cursor[axes_.through] + 1)
                                         .arg(scene_.scan->voxel_axes.size(axes_.through)));
  QFont bold = font();
  bold.setBold(true);
  painter.setFont(bold);
  painter.setPen(Qt::white);
  mark(Qt::AlignLeft | Qt::AlignVCenter, axis_ends[axes_.across][mirrored() ? 1 : 0]);
  mark(Qt::AlignRight | Qt::AlignVCenter, axis_ends[axes_.across][mirrored() ? 0 : 1]);
  mark(Qt::AlignHCenter | Qt::AlignBottom, axis_ends[axes_.up][0]);
  mark(Qt::AlignHCenter | Qt::AlignTop, axis_ends[axes_.up][1]);
}

void SliceView::move_cursor(int axis, double to) {
  scene_.cursor[axis] = static_cast<int>(std::clamp(to, 0.0, scene_.scan->voxel_axes.size(axis) - 1.0));
}

Place SliceView::place_under_mouse() const {
  const QPointF voxel = to_screen().inverted().map(last_mouse_);
  Place place = scene_.cursor;
  place[axes_.across] = static_cast<int>(std::floor(voxel.x()));
  place[axes_.up] = static_cast<int>(std::floor(voxel.y()));
  return place;
}

void SliceView::mousePressEvent(QMouseEvent* event) {
  last_mouse_ = event->position();
  // With a modifier, the left button still pans or moves the cursor.
  if (scene_.scan && pen_ != nullptr && pen_->is_in_hand() && event->button() == Qt::LeftButton &&
      event->modifiers() == Qt::NoModifier) {
    is_drawing_ = true;
    pen_->press(plane_, place_under_mouse());
  } else {
    mouseMoveEvent(event);
  }
}

void SliceView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && std::exchange(is_drawing_, false)) pen_->release();
}

void SliceView::leaveEvent(QEvent* /*event*/) { update(); }

void SliceView::mouseMoveEvent(QMouseEvent* event) {
  if (!scene_.scan) return;
  const QPointF from = std::exchange(last_mouse_, event->position());
  // A dialog may have taken the release of the button.
  if (is_drawing_ && !event->buttons().testFlag(Qt::LeftButton)) {
    is_drawing_ = false;
    pen_->release();
  }
  if (is_drawing_) pen_->drag(plane_, place_under_mouse());
  if (is_drawing_ || event->buttons() == Qt::NoButton) {
    if (pen_ != nullptr && pen_->radius_mm()) update();
    return;
  }
  const QTransform to_slice = to_screen().inverted();
  const QPointF voxel = to_slice.map(last_mouse_);
  const bool left = event->buttons().testFlag(Qt::LeftButton);
  if (event->buttons().testFlag(Qt::MiddleButton) ||
      (left && event->modifiers().testFlag(Qt::ShiftModifier))) {
    scene_.centre[axes_.across] += to_slice.map(from).x() - voxel.x();
    scene_.centre[axes_.up] += to_slice.map(from).y() - voxel.y();
  } else if (left) {
    move_cursor(axes_.across, voxel.x());
    move_cursor(axes_.up, voxel.y());
  } else if (event->buttons().testFlag(Qt::RightButton)) {
    const double usual = scene_.usual_grey().width;
    const QPointF step = (last_mouse_ - from) * usual / 400;
    scene_.grey = {scene_.grey.level + step.y(), std::max(scene_.grey.width + step.x(), usual / 100)};
  }
  changed_();
}

void SliceView::wheelEvent(QWheelEvent* event) {
  if (!scene_.scan) return;
  constexpr int notch = QWheelEvent::DefaultDeltasPerStep;
  const int turned = event->angleDelta().y();
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    const double zoom = std::clamp(scene_.zoom * std::pow(1.2, 1.0 * turned / notch), 1.0, 20.0);
    // The cursor stays where it is on the screen.
    for (int axis = 0; axis < 3; ++axis) {
      scene_.centre[axis] = std::lerp(scene_.cursor[axis] + 0.5, scene_.centre[axis], scene_.zoom / zoom);
    }
    scene_.zoom = zoom;
  } else {
    const int notches = (unspent_wheel_ + turned) / notch;
    unspent_wheel_ += turned - notches * notch;
    move_cursor(axes_.through, scene_.cursor[axes_.through] + notches);
  }
  changed_();
}

void SliceView::keyPressEvent(QKeyEvent* event) {
  const auto pressed = [&](Qt::Key more, Qt::Key less) {
    return static_cast<int>(event->key() == more) - static_cast<int>(event->key() == less);
  };
  Place step{};
  step[axes_.across] = pressed(Qt::Key_Right, Qt::Key_Left) * (mirrored() ? -1 : 1);
  step[axes_.up] = pressed(Qt::Key_Up, Qt::Key_Down);
  step[axes_.through] = pressed(Qt::Key_PageUp, Qt::Key_PageDown);
  if (!scene_.scan || step == Place{}) return QWidget::keyPressEvent(event);
  for (int axis = 0; axis < 3; ++axis) move_cursor(axis, scene_.cursor[axis] + step[axis]);
  changed_();
}

}  // namespace mixel::view
