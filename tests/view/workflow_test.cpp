// Opening, segmenting, cancelling and saving.
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <fstream>

#include "view/fixtures.hpp"

namespace mixel::view {
namespace {

namespace fs = std::filesystem;

class Workflow : public Viewer {
 protected:
  static Labels labels_in(const fs::path& file) {
    const io::Volume volume = io::read_volume(file);
    return volume.view().visit(
        [&](const auto* voxels) { return Labels(voxels, voxels + volume.view().grid.voxels()); });
  }

  /// Looks before each event, as a whole run may arrive in one turn of the loop.
  void cancel_at_the_first_preview() {
    struct Watcher : QObject {
      std::function<void()> before_each;
      bool eventFilter(QObject* /*target*/, QEvent* /*event*/) override {
        before_each();
        return false;
      }
    } watcher;
    const auto finished = window.scene().labels;
    watcher.before_each = [&] {
      if (!window.study().segmenting() || window.scene().labels == finished) return;
      previewed = window.scene().labels;
      widget<QPushButton>("cancel").click();
    };
    window.installEventFilter(&watcher);
    click("segment");
    ASSERT_TRUE(becomes_idle());
  }

  std::shared_ptr<const Labels> previewed;
};

TEST_F(Workflow, OpeningSegmentsAsTheLibraryDoesAndListsTheVolumes) {
  EXPECT_FALSE(widget<QPushButton>("segment").isEnabled());
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const Result expected = Engine().segment(phantom.view());
  EXPECT_EQ(*window.scene().labels, expected.labels);
  for (int k = 0; k < 3; ++k) {
    const QTreeWidgetItem* row = widget<QTreeWidget>("volumes").topLevelItem(k);
    EXPECT_EQ(row->text(0).toStdString(), expected.classes[k].name);
    EXPECT_NEAR(row->text(1).toDouble(), expected.classes[k].volume_ml, 0.051);
  }
}

TEST_F(Workflow, ChangedOptionsRunAgainFromTheLastFit) {
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const int cold_rounds = done()->result.iterations;
  auto& smoothing = widget<QDoubleSpinBox>("smoothing");
  ASSERT_TRUE(segments_after([&] {
    widget<QCheckBox>("automatic smoothing").click();
    smoothing.stepUp();
  }));
  EXPECT_EQ(done()->result.smoothing, smoothing.value());
  EXPECT_LT(done()->result.iterations, cold_rounds);

  auto& device = widget<QComboBox>("device");
  EXPECT_GT(device.count(), 2);
  // On the reference, as other classes would cost a build of the kernels.
  ASSERT_TRUE(segments_after([&] {
    device.setCurrentIndex(device.findData("reference"));
    widget<QSpinBox>("classes").setValue(2);
  }));
  EXPECT_EQ(done()->result.device.type, DeviceInfo::Type::reference);
  EXPECT_EQ(std::ranges::max(*window.scene().labels), 2);
  EXPECT_EQ(widget<QTreeWidget>("volumes").topLevelItemCount(), 3);
}

TEST_F(Workflow, PreviewsShowAndCancellingBringsBackTheLastResult) {
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const auto first = done();
  ASSERT_NO_FATAL_FAILURE(cancel_at_the_first_preview());
  ASSERT_TRUE(previewed);
  EXPECT_NE(*previewed, first->result.labels);
  EXPECT_GT(testing::mean_dice(*previewed, phantom.truth), 0.7);
  EXPECT_EQ(done(), first);
  EXPECT_EQ(window.scene().labels.get(), &first->result.labels);
  ASSERT_TRUE(segments_after([&] { click("segment"); }));
  EXPECT_EQ(done()->result.labels, first->result.labels);
}

TEST_F(Workflow, SavingWritesWhatIsShownAndAsksBeforeItReplaces) {
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const fs::path labels = folder / "a_dseg.nii.gz";
  ASSERT_NO_FATAL_FAILURE(save_as(labels));
  const Labels first = labels_in(labels);
  EXPECT_EQ(first, *window.scene().labels);
  EXPECT_TRUE(fs::exists(folder / "a_report.html"));

  ASSERT_TRUE(segments_after([&] { widget<QCheckBox>("bias").click(); }));
  ASSERT_NE(first, *window.scene().labels);
  for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
    ASSERT_NO_FATAL_FAILURE(save_as(folder / "a"));
    ASSERT_NE(dialog<QMessageBox>(), nullptr);
    dialog<QMessageBox>()->button(answer)->click();
    ASSERT_TRUE(becomes_idle());
    EXPECT_EQ(labels_in(labels), answer == QMessageBox::Yes ? *window.scene().labels : first);
  }
}

TEST_F(Workflow, SavingAsksBeforeItRemovesAnEarlierFileAndKeepsTheOpenImage) {
  const fs::path image = write("c_desc-preproc_T1w.nii.gz", phantom.view(), io::Geometry(phantom.grid));
  ASSERT_TRUE(segments_after([&] { window.open(image); }));
  std::ofstream(folder / "c_seg.dcm") << "another person's";
  ASSERT_NO_FATAL_FAILURE(save_as(folder / "c"));
  ASSERT_NE(dialog<QMessageBox>(), nullptr);
  dialog<QMessageBox>()->button(QMessageBox::Yes)->click();
  ASSERT_TRUE(becomes_idle());
  EXPECT_FALSE(fs::exists(folder / "c_seg.dcm"));
  EXPECT_TRUE(fs::exists(image));
}

TEST_F(Workflow, SavingSparesTheOpenImage) {
  const fs::path image = write("b_dseg.nii.gz", phantom.view(), io::Geometry(phantom.grid));
  ASSERT_TRUE(segments_after([&] { window.open(image); }));
  ASSERT_NO_FATAL_FAILURE(save_as(image));
  EXPECT_NE(error().find("would replace the open image"), std::string::npos);
}

TEST_F(Workflow, ErrorsShowInTheWindowAndLoseNothing) {
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  const auto first = done();
  std::ofstream(folder / "<b>notes.nii") << "not an image";
  window.open(folder / "<b>notes.nii");
  ASSERT_TRUE(becomes_idle());
  EXPECT_NE(error().find("<b>notes.nii"), std::string::npos);
  EXPECT_EQ(widget<QLabel>("error").textFormat(), Qt::PlainText);
  EXPECT_EQ(done(), first);

  // An image that can be shown but not segmented.
  const std::vector<float> blank(phantom.image.size(), NAN);
  window.open(write("blank.nii", ImageView(blank.data(), phantom.grid), io::Geometry(phantom.grid)));
  ASSERT_TRUE(becomes_idle());
  EXPECT_NE(error(), "");
  EXPECT_FALSE(window.scene().labels);
  EXPECT_FALSE(widget<QPushButton>("save").isEnabled());

  QMimeData file;
  file.setUrls({QUrl::fromLocalFile(to_text(folder / "t1.nii"))});
  QDragEnterEvent enter({}, Qt::CopyAction, &file, {}, {});
  QDropEvent drop({}, Qt::CopyAction, &file, {}, {});
  EXPECT_TRUE(segments_after([&] {
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
  }));
  EXPECT_EQ(error(), "");
}

TEST_F(Workflow, AWindowClosesInMidRun) {
  const fs::path image = write("t1.nii", phantom.view(), io::Geometry(phantom.grid));
  auto other = std::make_unique<Window>("reference");
  other->open(image);
  ASSERT_TRUE(eventually([&] { return other->scene().labels != nullptr; }));
  const std::weak_ptr scan = other->scene().scan;
  other.reset();
  QApplication::processEvents();
  EXPECT_TRUE(scan.expired());
}

TEST_F(Workflow, TheSeriesThatSegmentWouldTakeIsProposed) {
  std::size_t chosen = 0;
  ask_for_series(window,
                 {{1, 2, "scout", {9, 9, 3}},
                  {2, 5, "t1 %1", {9, 9, 8}, {}, "", Contrast::t1},
                  {3, 6, "t2", {9, 9, 16}, {}, "", Contrast::t2},
                  {4, 7, "ct", {9, 9, 20}, {}, "a CT"}},
                 Contrast::t1, [&](std::size_t index) { chosen = index; });
  EXPECT_TRUE(dialog<QInputDialog>()->textValue().endsWith("t1 %1"));
  EXPECT_TRUE(dialog<QInputDialog>()->comboBoxItems().at(2).endsWith("t2 (T2w, not T1w)"));
  dialog<QInputDialog>()->accept();
  EXPECT_EQ(chosen, 2U);
}

TEST_F(Workflow, AFolderOfSeveralSeriesAsksWhichToOpen) {
  const fs::path scans = MIXEL_SOURCE_DIR "/../shared/data/dicom";
  if (!fs::exists(scans)) GTEST_SKIP() << "needs " << scans;
  for (const char* name : {"siemens_classic_2d_t1_hfdl", "siemens_enhanced_t1"})
    fs::copy(scans / name, folder / name);
  const std::vector<io::Series> series = io::list_series(folder);
  window.open(folder);
  ASSERT_TRUE(becomes_idle());
  auto* chooser = dialog<QInputDialog>();
  ASSERT_NE(chooser, nullptr);
  chooser->setTextValue(chooser->comboBoxItems().back());
  chooser->accept();
  ASSERT_TRUE(eventually([&] { return window.scene().scan || !error().empty(); }));
  ASSERT_TRUE(window.scene().scan) << error();
  EXPECT_EQ(window.scene().scan->subject.geometry().grid().size, series.back().size);
}

}  // namespace
}  // namespace mixel::view
