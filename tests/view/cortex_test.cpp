// The parcels and the thickness of the cortex, in a saved result and in a fresh one.
#include <QRegularExpression>

#include "mixel/load.hpp"
#include "support/thickness_colours.hpp"
#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

class Cortex : public Viewer {
 protected:
  static constexpr Place in_insula{14, 22, 20};
  static constexpr Place in_hippocampus{24, 16, 20};

  /// Saves the phantom's result with one voxel of cortex and one of hippocampus.
  void open_saved_result(io::SaveOptions save) {
    const io::Geometry geometry(phantom.grid);
    const VoxelAxes axes(geometry);
    const std::size_t voxels = phantom.image.size();
    Result result = Engine().segment(phantom.view());
    const Structure hippocampus{17, "Left-Hippocampus", {10, 200, 30}, 4.25};
    Anatomy anatomy{
        "atlas", "1", Labels(voxels), {{3, "Left-Cerebral-Cortex", {200, 10, 30}, 7}, hippocampus}};
    anatomy.parcel_labels.resize(voxels);
    anatomy.parcels = {hippocampus, {1035, "ctx-lh-insula", {30, 10, 200}, 7}};
    anatomy.lobes = {{"Left-Insula", 7}};
    anatomy.labels[axes.offset(in_insula)] = 3;
    anatomy.parcel_labels[axes.offset(in_insula)] = 1035;
    anatomy.parcel_labels[axes.offset(in_hippocampus)] = anatomy.labels[axes.offset(in_hippocampus)] = 17;
    const VoxelMap map(voxels,
                       [at = axes.offset(in_insula)](std::size_t first, std::size_t count, float* out) {
                         for (std::size_t i = 0; i < count; ++i) out[i] = first + i == at ? 3.25F : 0;
                       });
    if (save.thickness) anatomy.thickness = {map, 2.5, 2.5, {}, {}, {{"ctx-lh-insula", 3.1}}};
    result.anatomy = anatomy;
    save.prefix = folder / "s";
    save.report = false;
    io::ResultWriter(save, PipelineOptions{.find_lesions = false}, {})
        .write(phantom.view(), geometry, result);
    window.open({.images = {write("t1.nii", phantom.view(), geometry)}}, save.prefix);
    ASSERT_TRUE(becomes_idle());
    ASSERT_TRUE(done()) << error();
    widget<QSlider>("opacity").setValue(100);
  }

  void show(const char* overlay) const { widget<QComboBox>("overlay").setCurrentText(overlay); }

  QTreeWidgetItem& pick(const char* name) const {
    auto& list = widget<QTreeWidget>("cortex");
    list.setCurrentItem(list.findItems(name, Qt::MatchExactly).at(0));
    return *list.currentItem();
  }

  QImage axial_view() const { return widget<QWidget>("Axial").grab().toImage(); }
  QRgb colour_at(const Place& place) const {
    const QPointF centre(place[0] + 0.5, place[1] + 0.5);
    return axial_view().pixel(widget<SliceView>("Axial").to_screen().map(centre).toPoint());
  }

  /// Counts the strongly coloured pixels at the bottom right, where the scale is drawn.
  int coloured_pixels_in_corner() const {
    const QImage view = axial_view();
    int count = 0;
    for (int y = view.height() * 3 / 4; y < view.height(); ++y) {
      for (int x = view.width() * 3 / 4; x < view.width(); ++x)
        count += view.pixelColor(x, y).saturation() > 150 ? 1 : 0;
    }
    return count;
  }

  QString readout() const { return widget<QLabel>("readout").text(); }
};

TEST_F(Cortex, ParcelsHaveTheirColoursAndALegendThatLeadsToThem) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result({.parcels = true}));
  EXPECT_FALSE(widget<QWidget>("cortex").isVisible());
  show("Parcels");
  EXPECT_TRUE(widget<QWidget>("cortex").isVisible());
  EXPECT_FALSE(widget<QWidget>("volumes").isVisible());
  EXPECT_EQ(pick("ctx-lh-insula").data(0, Qt::DecorationRole), QColor(30, 10, 200));
  EXPECT_EQ(window.scene().cursor, in_insula);
  EXPECT_EQ(colour_at(in_insula), qRgb(30, 10, 200));
  EXPECT_EQ(colour_at(in_hippocampus), qRgb(10, 200, 30));
  EXPECT_TRUE(readout().contains("ctx-lh-insula"));
  EXPECT_FALSE(readout().contains("Thickness"));
  EXPECT_FALSE(window.scene().has(Overlay::thickness));
}

TEST_F(Cortex, TheRowOfALobeLeadsToIt) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result({.parcels = true}));
  show("Parcels");
  ASSERT_NE(window.scene().cursor, in_insula);
  pick("Left-Insula");
  EXPECT_EQ(window.scene().cursor, in_insula);
}

TEST_F(Cortex, ThicknessHasAScaleAndIsReadUnderTheCursor) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result({.thickness = true}));
  const int without_scale = coloured_pixels_in_corner();
  show("Thickness");
  EXPECT_GT(coloured_pixels_in_corner(), without_scale + 300);
  EXPECT_EQ(pick("Cerebral cortex").text(2), "2.50");
  EXPECT_EQ(pick("ctx-lh-insula").text(2), "3.10");
  EXPECT_TRUE(readout().contains("Thickness 3.25 mm"));
  EXPECT_EQ(colour_at(in_insula), QColor(support::thickness_colours[3]).rgb());
  EXPECT_EQ(QColor(colour_at(in_hippocampus)).saturation(), 0);
}

TEST_F(Cortex, AResultWithoutThemOffersNeither) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result({}));
  EXPECT_TRUE(window.scene().has(Overlay::structures));
  EXPECT_FALSE(window.scene().has(Overlay::parcels));
  EXPECT_FALSE(window.scene().has(Overlay::thickness));
}

TEST_F(Cortex, AFreshRunMeasuresAndSavesThem) {
  widget<QCheckBox>("atlas").setChecked(true);
  window.open(MIXEL_SOURCE_DIR "/volumes/ch2bet.nii.gz");
  ASSERT_TRUE(eventually([this] { return (done() && !window.study().busy()) || !error().empty(); }));
  ASSERT_TRUE(window.scene().has(Overlay::thickness)) << error();
  show("Thickness");
  EXPECT_NEAR(pick("ctx-rh-superiorfrontal").text(2).toDouble(), 3, 1);
  EXPECT_TRUE(readout().contains(QRegularExpression("ctx-rh-superiorfrontal +Thickness [1-5]")));
  ASSERT_NO_FATAL_FAILURE(save_as(folder / "s_dseg.nii.gz"));
  const Anatomy saved = io::load_result(folder / "s", done()->scan->subject).anatomy.value();
  EXPECT_EQ(saved.parcel_labels, done()->result.anatomy.value().parcel_labels);
  EXPECT_TRUE(saved.thickness);
}

}  // namespace
}  // namespace mixel::view
