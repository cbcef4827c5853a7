// Checking a result quickly, and reviewing a batch.
#include <fstream>

#include "view/corrections_fixture.hpp"

namespace mixel::view {
namespace {

class Checking : public ViewerOfLesions {
 protected:
  /// The scan "b" has lost its front, and so has the worse verdict.
  void run_batch() const {
    std::filesystem::create_directory(folder / "study");
    const io::Volume whole = io::read_volume(write_brain("study/a.nii"));
    const Grid grid = whole.geometry().grid();
    const auto* voxels = static_cast<const float*>(whole.view().data);
    std::vector<float> spoilt(voxels, voxels + grid.voxels());
    for (std::size_t i = 0; i < spoilt.size(); ++i) {
      if (i / grid.size[0] % grid.size[1] > 80) spoilt[i] *= 0.1F;
    }
    write("study/b.nii", {spoilt.data(), grid}, whole.geometry());
    mixel({"batch", "study", "-o", "out"});
  }

  bool comes_to_show(const char* image) const {
    eventually([&] {
      return !error().empty() || (window.scene().scan && window.scene().scan->path().filename() == image);
    });
    return settles();
  }

  std::string cell(const QString& scan, const QString& heading) const {
    QFile table(to_text(folder / "out/volumes.tsv"));
    if (!table.open(QIODevice::ReadOnly)) return "no table";
    const QStringList lines = QString(table.readAll()).split('\n');
    const QStringList headings = lines[0].split('\t');
    for (const QString& line : lines) {
      const QStringList cells = line.split('\t');
      if (cells.value(headings.indexOf("scan")) == scan)
        return cells.value(headings.indexOf(heading)).toStdString();
    }
    return "no row";
  }
};

TEST_F(Checking, OutlinesLeaveTheInsideOfAStructureBare) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  use("Cursor", in_white_matter);
  const auto lesion_pixels = [&] {
    const QImage view = axial().grab().toImage();
    int count = 0;
    for (int i = 0; i < view.width() * view.height(); ++i)
      count += view.pixel(i % view.width(), i / view.width()) == lesion_colour() ? 1 : 0;
    return count;
  };
  const int filled = lesion_pixels();
  EXPECT_EQ(colour_of_voxel(right_lesion), lesion_colour());
  widget<QCheckBox>("outlines").click();
  EXPECT_EQ(QColor(colour_of_voxel(right_lesion)).saturation(), 0);
  EXPECT_GT(lesion_pixels(), filled / 10);
  EXPECT_LT(lesion_pixels(), filled / 2);
}

TEST_F(Checking, TheRowsOfLesionsAndTissuesLeadToThem) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  QTreeWidgetItem& lesions = row_of("Lesions");
  click_row(lesions);
  const Place largest = window.scene().cursor;
  EXPECT_TRUE(largest == left_lesion || largest == right_lesion);
  ASSERT_TRUE(lesions.isExpanded());
  click_row(*lesions.child(1));
  EXPECT_EQ(window.scene().cursor, largest == left_lesion ? right_lesion : left_lesion);
  use("Cursor", in_white_matter);
  click_row(*lesions.child(1));
  EXPECT_EQ(structure_at(window.scene().cursor), lesion_code);
  click_row(row_of("CSF"));
  EXPECT_EQ(done()->result.labels[voxel_of(window.scene().cursor)], 1);
  click_row(row_of("Left-Hippocampus"));
  EXPECT_EQ(widget<QComboBox>("structure").currentData(), hippocampus);
}

TEST_F(Checking, AClickOnAReasonGoesToItsPlace) {
  const io::Geometry geometry(phantom.grid);
  Result result = Engine().segment(phantom.view());
  result.quality = {.verdict = Verdict::check,
                    .reasons = {{"noise", "Nowhere."}, {"dark_region", "<b>Here."}},
                    .places = {std::nullopt, {{7, 8, 9}}}};
  io::ResultWriter({.prefix = folder / "s", .report = false}, PipelineOptions{.use_atlas = false}, {})
      .write(phantom.view(), geometry, result);
  window.open({.images = {write("t1.nii", phantom.view(), geometry)}}, folder / "s");
  ASSERT_TRUE(settles()) << error();
  auto& notes = widget<QPlainTextEdit>("notes");
  const auto click_on = [&](const char* words) {
    const QTextCursor found = notes.document()->find(words);
    ASSERT_FALSE(found.isNull());
    QTest::mouseClick(notes.viewport(), Qt::LeftButton, {}, notes.cursorRect(found).center());
  };
  const Place before = window.scene().cursor;
  click_on("Nowhere");
  EXPECT_EQ(window.scene().cursor, before);
  click_on("<b>Here");
  EXPECT_EQ(window.scene().scan->voxel_axes.index(window.scene().cursor), (std::array{7, 8, 9}));
}

TEST_F(Checking, ABatchIsReviewedWorstFirstAndItsRerunTakesTheCorrections) {
  ASSERT_NO_FATAL_FAILURE(run_batch());
  ASSERT_NE(cell("b", "verdict"), "pass");
  window.open(folder / "out");
  ASSERT_TRUE(comes_to_show("b.nii")) << error();
  click("reject");
  ASSERT_TRUE(comes_to_show("a.nii")) << error();
  EXPECT_EQ(cell("b", "review"), "reject");
  EXPECT_EQ(cell("a", "review"), "n/a");

  use("Delete lesion", left_lesion);
  click("previous");
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Cancel));
  EXPECT_TRUE(widget<QTreeWidget>("scans").topLevelItem(1)->isSelected());
  click("accept");
  // This comes while the corrections are being saved, and must not move the decision to another scan.
  click("previous");
  ASSERT_TRUE(settles()) << error();
  EXPECT_FALSE(window.isWindowModified());
  EXPECT_EQ(cell("a", "review"), "accept");
  EXPECT_EQ(widget<QLabel>("reviewed").text(), "2 of 2 reviewed");

  const Labels accepted = structures();
  ASSERT_NO_FATAL_FAILURE(mixel({"batch", "study", "-o", "out"}));
  EXPECT_TRUE(stored_labels("out/a_desc-aseg_dseg.nii.gz") == accepted);
  EXPECT_EQ(std::stoul(cell("a", "lesion_count")), done()->result.lesions.value().count);
  EXPECT_EQ(cell("a", "review"), "accept");
  click("withdraw");
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(cell("a", "review"), "n/a");

  // No decision can be made on a scan that is not shown.
  std::filesystem::remove(folder / "study/b.nii");
  click_row(*widget<QTreeWidget>("scans").topLevelItem(0));
  ASSERT_TRUE(becomes_idle());
  EXPECT_NE(error(), "");
  EXPECT_FALSE(widget<QPushButton>("accept").isEnabled());
  click("next");
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(correction_at(left_lesion), left_white_matter);
  EXPECT_TRUE(widget<QPushButton>("accept").isEnabled());
}

TEST_F(Checking, OfAJointFitOnlyTheCorrectionsAreSaved) {
  write_brain("a.nii");
  write_brain("b.nii");
  std::ofstream(folder / "visits.csv") << "path,participant_id,session_id\na.nii,p,1\nb.nii,p,2\n";
  ASSERT_NO_FATAL_FAILURE(mixel({"batch", "visits.csv", "--longitudinal", "-o", "out"}));
  window.open(folder / "out");
  ASSERT_TRUE(settles()) << error();
  const std::string prefix = window.study().destination().value().prefix.string();
  const Labels joint = stored_labels(prefix + "_desc-aseg_dseg.nii.gz");
  choose_structure(hippocampus);
  use("Brush", in_white_matter);
  click("save");
  ASSERT_TRUE(settles()) << error();
  EXPECT_FALSE(window.isWindowModified());
  EXPECT_EQ(structure_at(in_white_matter), hippocampus);
  EXPECT_EQ(stored_labels(prefix + "_desc-corrections_dseg.nii.gz")[voxel_of(in_white_matter)], hippocampus);
  EXPECT_TRUE(stored_labels(prefix + "_desc-aseg_dseg.nii.gz") == joint);
}

}  // namespace
}  // namespace mixel::view
