// Several images, masks, and what the pipeline adds to a result.
#include <fstream>

#include "mixel/colours.hpp"
#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

class Analysis : public Viewer {
 protected:
  /// Saves the phantom's result with a structure, a lesion, a verdict and a second image that moved by a
  /// voxel.
  void open_saved_result() {
    const io::Geometry geometry(phantom.grid);
    std::vector<float> second(phantom.image.size(), 5);
    second[offset({21, 20, 20})] = 77;
    Input input(phantom.view());
    Result result = Engine().segment(input);
    input.channels.emplace_back(second.data(), phantom.grid);
    result.anatomy = {
        "atlas", "1", Labels(second.size()), {{17, "<b>Left-Hippocampus", {10, 200, 30}, 4.25}}};
    result.anatomy->labels[offset({14, 22, 20})] = 17;
    result.lesions = {Labels(second.size()), result.fractions[0], 2.5, 1};
    result.lesions->mask[offset({24, 16, 20})] = 1;
    result.quality = {Verdict::fail, {{"motion", "The head moved."}}};
    result.alignments = {{.motion = {{{1, 0, 0, 3}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, .translation_mm = 3}};
    io::ResultWriter({.prefix = folder / "s", .report = false}, PipelineOptions(), {.channels = 2})
        .write(input, geometry, result);
    window.open({.images = {write("t1.nii", input.channels[0], geometry),
                            write("t2.nii", input.channels[1], geometry)}},
                folder / "s");
    ASSERT_TRUE(becomes_idle());
    ASSERT_TRUE(done()) << error();
    widget<QSlider>("opacity").setValue(100);
  }

  std::size_t offset(const Place& place) const { return VoxelAxes(io::Geometry(phantom.grid)).offset(place); }

  QPoint point(int x, int y) const {
    return widget<SliceView>("Axial").to_screen().map(QPointF(x + 0.5, y + 0.5)).toPoint();
  }
  QRgb colour(int x, int y) const { return widget<QWidget>("Axial").grab().toImage().pixel(point(x, y)); }

  void pick_the_structure() const {
    auto& volumes = widget<QTreeWidget>("volumes");
    volumes.setCurrentItem(volumes.findItems("Hippocampus", Qt::MatchContains).at(0));
  }

  bool notes_say(const char* words) const {
    return widget<QPlainTextEdit>("notes").toPlainText().contains(words);
  }

  void add_through_the_menu(const QString& entry, const std::filesystem::path& file) const {
    choose(entry);
    ASSERT_NO_FATAL_FAILURE(name_file(file));
    ASSERT_TRUE(done()) << error();
  }
};

TEST_F(Analysis, ASavedResultShowsItsVerdictAndNamesTheStructureUnderTheCursor) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result());
  EXPECT_TRUE(widget<QLabel>("verdict").isVisible());
  EXPECT_TRUE(widget<QLabel>("verdict").text().startsWith("Verdict: fail"));
  EXPECT_TRUE(notes_say("The head moved."));
  EXPECT_FALSE(widget<QPushButton>("save").isEnabled());
  pick_the_structure();
  EXPECT_EQ(window.scene().cursor, (Place{14, 22, 20}));
  EXPECT_TRUE(widget<QLabel>("readout").text().contains("<b>Left-Hippocampus"));
  EXPECT_EQ(widget<QLabel>("readout").textFormat(), Qt::PlainText);
}

TEST_F(Analysis, EachOverlayHasTheLesions) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result());
  pick_the_structure();
  const QRgb tissue = label_colour(done()->result.labels[offset({14, 22, 20})]);
  for (const Overlay overlay : {Overlay::tissues, Overlay::structures, Overlay::lesions}) {
    widget<QComboBox>("overlay").setCurrentIndex(static_cast<int>(overlay));
    EXPECT_EQ(colour(24, 16), QColor(lesion_rgb).rgb());
    EXPECT_EQ(colour(14, 22) == tissue, overlay == Overlay::tissues);
    EXPECT_EQ(colour(14, 22) == qRgb(10, 200, 30), overlay == Overlay::structures);
  }
}

TEST_F(Analysis, AFurtherImageIsShownAsItWasAligned) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result());
  EXPECT_TRUE(notes_say("t2.nii, moved by 3.0 mm"));
  pick_the_structure();
  const QRgb of_the_first = colour(18, 12);
  choose("Next image");
  EXPECT_NE(colour(18, 12), of_the_first);
  const QRgb of_the_second = colour(18, 18);
  widget<QCheckBox>("checkerboard").click();
  EXPECT_EQ(colour(18, 12), of_the_first);
  EXPECT_EQ(colour(18, 18), of_the_second);
  QTest::mouseClick(&widget<QWidget>("Axial"), Qt::LeftButton, {}, point(20, 20));
  EXPECT_TRUE(widget<QLabel>("readout").text().contains("Intensity 77"));
}

TEST_F(Analysis, AResultThatCannotBeReadLeavesTheLastOne) {
  ASSERT_NO_FATAL_FAILURE(open_saved_result());
  const auto before = done();
  std::ofstream(folder / "s_stats.json") << "{";
  window.open_result(folder / "s_stats.json");
  ASSERT_TRUE(becomes_idle());
  EXPECT_NE(error().find("is damaged"), std::string::npos);
  EXPECT_EQ(done(), before);
}

TEST_F(Analysis, TheMenuAddsAMaskAndAnImage) {
  auto& device = widget<QComboBox>("device");
  // Two channels would cost a build of the kernels.
  device.setCurrentIndex(device.findData("reference"));
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const io::Geometry geometry(phantom.grid);
  Labels half = phantom.truth;
  std::fill_n(half.begin(), half.size() / 2, 0);
  ASSERT_NO_FATAL_FAILURE(
      add_through_the_menu("Use a brain mask…", write("mask.nii", {half.data(), phantom.grid}, geometry)));
  const testing::Phantom other = testing::make_phantom({.spacing_mm = {3, 3, 3}, .seed = 2});
  ASSERT_NO_FATAL_FAILURE(add_through_the_menu("Add an image…", write("again.nii", other.view(), geometry)));
  EXPECT_EQ(std::ranges::count(done()->result.labels, 0), std::ranges::count(half, 0));
  EXPECT_EQ(done()->result.classes[0].mean.size(), 2U);
  EXPECT_EQ(widget<QComboBox>("channel").count(), 2);
}

TEST_F(Analysis, TheControlsChooseTheAtlasAndTheContrast) {
  ModelPanel panel("", [] {});
  EXPECT_TRUE(panel.request().options.use_atlas);
  EXPECT_FALSE(panel.request().options.contrast);
  panel.findChild<QCheckBox*>("atlas")->click();
  panel.findChild<QComboBox*>("contrast")->setCurrentText("FLAIR");
  EXPECT_FALSE(panel.request().options.use_atlas);
  EXPECT_EQ(panel.request().options.contrast, Contrast::flair);
}

}  // namespace
}  // namespace mixel::view
