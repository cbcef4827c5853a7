#pragma once

#include <QMessageBox>
#include <QProcess>
#include <QStatusBar>
#include <cmath>

#include "mixel/io/read.hpp"
#include "view/fixtures.hpp"

namespace mixel::view {

/// A window for the sample brain at 2 mm, which has a dark ball in the white matter of each side.
class ViewerOfLesions : public Viewer {
 protected:
  static constexpr Place left_lesion{32, 55, 52};
  static constexpr Place right_lesion{58, 55, 52};
  /// In the same axial slice.
  static constexpr Place in_white_matter{33, 66, 52};
  static constexpr int left_white_matter = 2;
  static constexpr int hippocampus = 17;

  void SetUp() override {
    Viewer::SetUp();
    widget<QCheckBox>("atlas").setChecked(true);
    widget<QSlider>("opacity").setValue(100);
  }

  std::filesystem::path write_brain(const char* name) const {
    const io::Volume sample = io::read_volume(MIXEL_SOURCE_DIR "/volumes/ch2bet.nii.gz");
    const Grid fine = sample.geometry().grid();
    const Grid grid{{91, 109, 91}, {2, 2, 2}, {{{{2, 0, 0, -90}, {0, 2, 0, -125}, {0, 0, 2, -71}}}}};
    const io::Geometry geometry(grid);
    const VoxelAxes axes(geometry);
    std::vector<float> voxels(grid.voxels());
    sample.view().visit([&](const auto* values) {
      for (std::size_t i = 0; i < voxels.size(); ++i) {
        const Place place = axes.place_of(i);
        const auto is_in = [&](const Place& ball) {
          return std::hypot(place[0] - ball[0], place[1] - ball[1], place[2] - ball[2]) < 2.5;
        };
        voxels[i] = values[2 * (place[0] + fine.size[0] * (place[1] + fine.size[1] * place[2]))];
        if (is_in(left_lesion) || is_in(right_lesion)) voxels[i] *= 0.65F;
      }
    });
    return write(name, {voxels.data(), grid}, geometry);
  }

  /// A saved result must be of "t1.nii".
  void open_brain(const std::filesystem::path& result = {}) {
    if (result.empty()) write_brain("t1.nii");
    window.open({.images = {folder / "t1.nii"}}, result);
    ASSERT_TRUE(settles()) << error();
    ASSERT_TRUE(done()->result.anatomy);
  }

  /// Whether the window comes to show the exact fit of its corrections.
  bool settles() const {
    eventually(
        [this] { return !window.study().busy() && (window.study().is_up_to_date() || !error().empty()); });
    return error().empty() && window.study().is_up_to_date();
  }

  /// Runs the command in the folder.
  void mixel(const QStringList& arguments) const {
    QProcess program;
    program.setWorkingDirectory(scratch.path());
    program.start(MIXEL, arguments);
    ASSERT_TRUE(program.waitForFinished(240000));
    ASSERT_EQ(program.exitCode(), 0) << program.readAllStandardError().toStdString();
  }

  SliceView& axial() const { return widget<SliceView>("Axial"); }
  QPoint point_of(const Place& place) const {
    return axial().to_screen().map(QPointF(place[0] + 0.5, place[1] + 0.5)).toPoint();
  }
  QRgb colour_of_voxel(const Place& place) const { return axial().grab().toImage().pixel(point_of(place)); }

  /// Steps to the slice with the keys, and drags the tool through it.
  void use(const QString& tool, const Place& from, std::optional<Place> to = {}) const {
    choose(tool);
    while (window.scene().cursor[2] != from[2])
      QTest::keyClick(&axial(), window.scene().cursor[2] < from[2] ? Qt::Key_PageUp : Qt::Key_PageDown);
    QTest::mousePress(&axial(), Qt::LeftButton, {}, point_of(from));
    const QPoint end = point_of(to.value_or(from));
    QMouseEvent move(QEvent::MouseMove, end, axial().mapToGlobal(end), Qt::NoButton, Qt::LeftButton, {});
    QApplication::sendEvent(&axial(), &move);
    QTest::mouseRelease(&axial(), Qt::LeftButton, {}, end);
  }

  void choose_structure(int code) const {
    auto& box = widget<QComboBox>("structure");
    box.setCurrentIndex(box.findData(code));
  }

  void answer(QMessageBox::StandardButton button) const {
    ASSERT_NE(dialog<QMessageBox>(), nullptr);
    dialog<QMessageBox>()->button(button)->click();
  }

  std::size_t voxel_of(const Place& place) const { return window.scene().scan->voxel_axes.offset(place); }
  const Labels& structures() const { return done()->result.anatomy.value().labels; }
  int structure_at(const Place& place) const { return structures()[voxel_of(place)]; }
  int correction_at(const Place& place) const { return window.scene().corrections->at(voxel_of(place)); }
  std::string status() const { return window.statusBar()->currentMessage().toStdString(); }

  Labels stored_labels(const std::string& name) const {
    const io::Volume volume = io::read_volume(folder / name);
    return volume.view().visit(
        [&](const auto* voxels) { return Labels(voxels, voxels + volume.view().grid.voxels()); });
  }

  QTreeWidgetItem& row_of(const char* start) const {
    return *widget<QTreeWidget>("volumes").findItems(start, Qt::MatchStartsWith).at(0);
  }

  static void click_row(QTreeWidgetItem& row) {
    QTreeWidget& list = *row.treeWidget();
    list.scrollToItem(&row);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(&row).center());
  }
};

}  // namespace mixel::view
