// What the views put on the screen.
#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

class Slices : public Viewer {
 protected:
  /// A grey cube of 48 mm, stored as posterior, inferior, left in voxels of 1x2x4 mm. The octant at the
  /// subject's left, anterior and superior is white.
  void open_cube() {
    const io::Geometry geometry({48, 24, 12}, {{{0, 0, -4, 22}, {-1, 0, 0, 23.5}, {0, -2, 0, 23}}});
    std::vector<float> voxels(geometry.grid().voxels());
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      voxels[i] = i % 48 < 24 && i / 48 % 24 < 12 && i / (48 * 24) >= 6 ? 200 : 100;
    }
    window.open(write("cube.nii", ImageView(voxels.data(), geometry.grid()), geometry));
    ASSERT_TRUE(eventually([this] { return window.scene().scan != nullptr; }));
    click("cancel");
    widget<QSlider>("opacity").setValue(0);
    widget<QDoubleSpinBox>("level").setValue(100);
    widget<QDoubleSpinBox>("window").setValue(200);
  }

  /// The middle of a quarter of the cube; `right` and `down` are 1 or -1.
  QPoint quarter(const char* view, int right, int down) const {
    return widget<QWidget>(view).rect().center() + 60 * QPoint(right, down);
  }
  QRgb colour(const char* view, const QPoint& at) const {
    return widget<QWidget>(view).grab().toImage().pixel(at);
  }

  void expect_white_only_at(const char* view, int right, int down) const {
    for (const int x : {-1, 1}) {
      for (const int y : {-1, 1}) {
        EXPECT_NEAR(qGray(colour(view, quarter(view, x, y))), x == right && y == down ? 255 : 127, 1) << view;
      }
    }
  }
};

TEST_F(Slices, AreLinkedAndShowTheSubjectsLeftOnTheLeft) {
  ASSERT_NO_FATAL_FAILURE(open_cube());
  QTest::mouseClick(&widget<QWidget>("Axial"), Qt::LeftButton, {}, quarter("Axial", -1, -1) + QPoint(15, 15));
  QTest::mouseClick(&widget<QWidget>("Coronal"), Qt::LeftButton, {},
                    quarter("Coronal", -1, -1) + QPoint(15, 15));
  const auto world = window.scene().scan->voxel_axes.world_mm(window.scene().cursor);
  EXPECT_TRUE(world[0] < 0 && world[1] > 0 && world[2] > 0);
  EXPECT_TRUE(widget<QLabel>("readout").text().contains("Intensity 200"));
  expect_white_only_at("Axial", -1, -1);
  expect_white_only_at("Coronal", -1, -1);
  expect_white_only_at("Sagittal", 1, -1);

  const auto mark = [this](bool on_left) {
    auto& view = widget<QWidget>("Axial");
    const QImage strip =
        view.grab({on_left ? 0 : view.width() - 18, view.height() / 2 - 15, 18, 30}).toImage();
    double ink = 0;
    for (int i = 0; i < 18 * 30; ++i) ink += qGray(strip.pixel(i % 18, i / 18));
    return ink;
  };
  // An R takes more ink than an L.
  EXPECT_LT(mark(true), mark(false));
  choose("Radiological convention");
  EXPECT_GT(mark(true), mark(false));
  expect_white_only_at("Axial", 1, -1);
  expect_white_only_at("Coronal", 1, -1);
  expect_white_only_at("Sagittal", 1, -1);
}

TEST_F(Slices, ShowACubeAsASquare) {
  ASSERT_NO_FATAL_FAILURE(open_cube());
  window.resize(1300, 600);
  for (const char* view : {"Axial", "Coronal", "Sagittal"}) {
    const QImage image = widget<QWidget>(view).grab().toImage();
    const QPoint through = quarter(view, 1, 1);
    int width = 0;
    int height = 0;
    for (int x = 0; x < image.width(); ++x)
      width += static_cast<int>(qGray(image.pixel(x, through.y())) > 100);
    for (int y = 0; y < image.height(); ++y)
      height += static_cast<int>(qGray(image.pixel(through.x(), y)) > 100);
    EXPECT_GT(width, 150) << view;
    EXPECT_NEAR(width, height, 2) << view;
  }
}

TEST_F(Slices, FollowTheWheelTheKeysAndTheRightButton) {
  ASSERT_NO_FATAL_FAILURE(open_cube());
  auto& view = widget<SliceView>("Axial");
  const auto turn = [&](int angle, Qt::KeyboardModifiers keys) {
    QWheelEvent event({}, {}, {}, {0, angle}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&view, &event);
  };
  for (int i = 0; i < 5; ++i) turn(60, {});
  QTest::keyClick(&view, Qt::Key_Left);
  EXPECT_EQ(window.scene().cursor, (Place{5, 24, 14}));
  turn(-12000, {});
  EXPECT_EQ(window.scene().cursor[2], 0);

  const QPointF cursor = view.to_screen().map(QPointF(5.5, 24.5));
  turn(360, Qt::ControlModifier);
  EXPECT_GT(window.scene().zoom, 1.5);
  EXPECT_EQ(view.to_screen().map(QPointF(5.5, 24.5)), cursor);

  QTest::mousePress(&view, Qt::RightButton, {}, {100, 100});
  QTest::mouseMove(&view, {140, 180});
  QTest::mouseRelease(&view, Qt::RightButton, {}, {140, 180});
  EXPECT_GT(widget<QDoubleSpinBox>("window").value(), 200);
  EXPECT_GT(widget<QDoubleSpinBox>("level").value(), 100);
  EXPECT_LT(qGray(colour("Axial", quarter("Axial", 1, 1))), 120);
}

TEST_F(Slices, BlendTheOverlayAtTheChosenOpacity) {
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const Place place{11, 20, window.scene().cursor[2]};
  const int label = done()->result.labels[window.scene().scan->voxel_axes.offset(place)];
  ASSERT_GT(label, 0);
  const QPoint at = widget<SliceView>("Axial").to_screen().map(QPointF(11.5, 20.5)).toPoint();
  widget<QSlider>("opacity").setValue(100);
  EXPECT_EQ(colour("Axial", at), label_colour(label));
  widget<QSlider>("opacity").setValue(50);
  const QRgb half = colour("Axial", at);
  choose("Overlay");
  const QRgb plain = colour("Axial", at);
  EXPECT_TRUE(qIsGray(plain));
  EXPECT_NEAR(qBlue(half), (qBlue(plain) + qBlue(label_colour(label))) / 2.0, 1);
}

}  // namespace
}  // namespace mixel::view
