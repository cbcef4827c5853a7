// Correcting a result with the mouse, and saving that work.
#include <fstream>

#include "view/corrections_fixture.hpp"

namespace mixel::view {
namespace {

class Correcting : public ViewerOfLesions {
 protected:
  static constexpr const char* saved_corrections = "s_desc-corrections_dseg.nii.gz";

  /// The command must give the labels of the prefix "s" from its corrections.
  void expect_the_command_to_agree(const QStringList& options = {}) const {
    ASSERT_NO_FATAL_FAILURE(
        mixel(QStringList{"segment", "t1.nii", "--corrections", saved_corrections, "-o", "again"} + options));
    for (const std::string name : {"_dseg.nii.gz", "_desc-aseg_dseg.nii.gz", "_label-L_mask.nii.gz"})
      EXPECT_TRUE(stored_labels("s" + name) == stored_labels("again" + name)) << name;
    EXPECT_TRUE(stored_labels("s_desc-aseg_dseg.nii.gz") == structures());
  }

  bool has_file(const char* name) const { return std::filesystem::exists(folder / name); }
};

TEST_F(Correcting, PaintUndoDeleteALesionAndSaveGiveWhatTheCommandGives) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  const auto first = done();
  const Labels& untouched = first->result.anatomy.value().labels;
  ASSERT_EQ(structure_at(left_lesion), lesion_code);
  ASSERT_EQ(structure_at(in_white_matter), left_white_matter);
  const double hippocampus_ml = row_of("Left-Hippocampus").text(1).toDouble();

  constexpr Place end{33, 72, 52};
  constexpr Place midway{33, 69, 52};
  choose_structure(hippocampus);
  use("Brush", in_white_matter, end);
  // No event has been handled since, so this is the stroke alone.
  ASSERT_EQ(done(), first);
  EXPECT_EQ(QColor(colour_of_voxel(midway)), row_of("Left-Hippocampus").data(0, Qt::DecorationRole));
  EXPECT_TRUE(window.study().previewing());
  EXPECT_FALSE(widget<QLabel>("verdict").isEnabled());
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(structure_at(midway), hippocampus);
  EXPECT_NE(structure_at({33, 69, 53}), hippocampus);
  // The stroke has 23 voxels of 8 microlitres.
  EXPECT_NEAR(row_of("Left-Hippocampus").text(1).toDouble() - hippocampus_ml, 0.184, 0.03);
  EXPECT_TRUE(widget<QLabel>("verdict").isEnabled());
  EXPECT_TRUE(window.scene().has(Overlay::parcels));

  choose("Undo");
  ASSERT_TRUE(settles()) << error();
  EXPECT_TRUE(structures() == untouched);
  EXPECT_FALSE(window.isWindowModified());
  choose("Redo");
  EXPECT_EQ(correction_at(midway), hippocampus);

  // Saving at once must wait for the exact fit.
  use("Delete lesion", left_lesion);
  EXPECT_TRUE(window.isWindowModified());
  ASSERT_NO_FATAL_FAILURE(save_as(folder / "s"));
  ASSERT_EQ(error(), "");
  EXPECT_FALSE(window.isWindowModified());
  EXPECT_FALSE(done()->is_preview);
  EXPECT_EQ(structure_at(left_lesion), left_white_matter);
  EXPECT_EQ(structure_at(right_lesion), lesion_code);
  EXPECT_EQ(done()->result.lesions.value().count, first->result.lesions.value().count - 1);
  EXPECT_TRUE(stored_labels(saved_corrections) == *window.scene().corrections);
  expect_the_command_to_agree();
}

TEST_F(Correcting, APreviewComesBeforeTheExactFitAndOnlyTheLastStrokeCounts) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  const auto first = done();
  use("Delete lesion", left_lesion);
  use("Delete lesion", right_lesion);
  // The exact fit waits while the button is down.
  choose("Leave to mixel");
  QTest::mousePress(&axial(), Qt::LeftButton, {}, point_of(in_white_matter));
  ASSERT_TRUE(eventually([&] { return done() != first || !error().empty(); }));
  EXPECT_TRUE(done()->is_preview) << error();
  EXPECT_NE(structure_at(left_lesion), lesion_code);
  EXPECT_NE(structure_at(right_lesion), lesion_code);
  EXPECT_LT(row_of("Lesions").text(1).toDouble(), 0.2);
  QTest::mouseRelease(&axial(), Qt::LeftButton, {}, point_of(in_white_matter));
  EXPECT_TRUE(settles()) << error();
  EXPECT_TRUE(done()->result.quality);
}

TEST_F(Correcting, EachToolDoesWhatItsNameSays) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  const auto first = done();
  use("Delete lesion", in_white_matter);
  EXPECT_EQ(status(), "There is no lesion at that point.");
  use("Grow lesion", in_white_matter);
  EXPECT_NE(status().find("does not stand out"), std::string::npos);
  EXPECT_FALSE(window.isWindowModified());

  QTest::mouseClick(&axial(), Qt::LeftButton, Qt::ControlModifier, point_of(left_lesion));
  EXPECT_EQ(window.scene().cursor, left_lesion);
  EXPECT_FALSE(window.isWindowModified());

  // The ball has 81 voxels.
  use("Delete lesion", left_lesion);
  use("Grow lesion", left_lesion);
  EXPECT_NEAR(std::ranges::count(*window.scene().corrections, lesion_code), 81, 8);
  EXPECT_EQ(status(), "");

  // The eraser crosses the lesion's edge, and takes only the chosen structure.
  choose_structure(lesion_code);
  use("Eraser", right_lesion, Place{58, 60, 52});
  EXPECT_EQ(correction_at(right_lesion), 41);
  EXPECT_EQ(correction_at({58, 60, 52}), uncorrected);

  choose_structure(hippocampus);
  widget<QCheckBox>("ball").click();
  use("Brush", in_white_matter);
  EXPECT_EQ(correction_at({33, 66, 53}), hippocampus);
  use("Eraser", in_white_matter);
  EXPECT_EQ(correction_at(in_white_matter), left_white_matter);
  use("Leave to mixel", in_white_matter);
  EXPECT_EQ(correction_at(in_white_matter), uncorrected);

  // This stroke leaves the volume.
  use("Out of the brain", in_white_matter, Place{-5, 66, 52});
  EXPECT_EQ(QColor(colour_of_voxel(in_white_matter)).saturation(), 0);
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(done()->result.labels[voxel_of(in_white_matter)], 0);
  EXPECT_EQ(structure_at(left_lesion), lesion_code);
  widget<QComboBox>("overlay").setCurrentText("Corrections");
  EXPECT_GT(QColor(colour_of_voxel(in_white_matter)).saturation(), 200);
}

TEST_F(Correcting, ASavedResultGoesOnWithItsCorrectionsAndItsOptions) {
  write_brain("t1.nii");
  const QStringList options{"--smoothing", "0.9", "--no-bias", "--label-order", "bids", "--save", "bias"};
  ASSERT_NO_FATAL_FAILURE(mixel(QStringList{"segment", "t1.nii", "-o", "s"} + options));
  ASSERT_NO_FATAL_FAILURE(open_brain(folder / "s_stats.json"));
  for (const Place& lesion : {left_lesion, right_lesion}) {
    EXPECT_FALSE(widget<QPushButton>("save").isEnabled());
    use("Delete lesion", lesion);
    click("save");
    ASSERT_TRUE(settles()) << error();
    EXPECT_EQ(dialog<QDialog>(), nullptr);
    window.open_result(folder / "s");
    ASSERT_TRUE(settles()) << error();
    EXPECT_FALSE(done()->loaded_from.empty());
    EXPECT_EQ(correction_at(left_lesion), left_white_matter);
  }
  EXPECT_EQ(done()->result.smoothing, 0.9);
  EXPECT_NE(structure_at(right_lesion), lesion_code);
  const Labels in_bids_order = stored_labels("s_dseg.nii.gz");
  EXPECT_EQ(in_bids_order[voxel_of(in_white_matter)], 2);
  expect_the_command_to_agree(options);
}

TEST_F(Correcting, CorrectionsThatAreNewerThanTheResultAreFittedAndDamagedOnesAreSpared) {
  write_brain("t1.nii");
  ASSERT_NO_FATAL_FAILURE(mixel({"segment", "t1.nii", "-o", "s"}));
  std::ofstream(folder / saved_corrections) << "damaged";
  ASSERT_NO_FATAL_FAILURE(open_brain(folder / "s"));
  use("Delete lesion", left_lesion);
  EXPECT_NE(status().find(saved_corrections), std::string::npos);
  EXPECT_FALSE(window.scene().corrections);

  std::filesystem::remove(folder / saved_corrections);
  const io::Geometry& geometry = window.scene().scan->subject.geometry();
  std::vector<float> edited(geometry.grid().voxels());
  edited[voxel_of(in_white_matter)] = hippocampus;
  write(saved_corrections, {edited.data(), geometry.grid()}, geometry);
  window.open_result(folder / "s");
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(structure_at(in_white_matter), hippocampus);
}

TEST_F(Correcting, AResultOfOtherInputsSaysWhatItNeeds) {
  write_brain("t1.nii");
  write_brain("mask.nii");
  ASSERT_NO_FATAL_FAILURE(mixel({"segment", "t1.nii", "--mask", "mask.nii", "-o", "s"}));
  ASSERT_NO_FATAL_FAILURE(open_brain(folder / "s"));
  use("Brush", in_white_matter);
  EXPECT_NE(status().find("brain mask 'mask.nii'"), std::string::npos) << status();
  window.open({.images = {folder / "t1.nii"}, .mask = folder / "mask.nii"}, folder / "s");
  ASSERT_TRUE(settles()) << error();
  use("Brush", in_white_matter);
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(structure_at(in_white_matter), lesion_code);
}

TEST_F(Correcting, UnsavedWorkSurvivesANewRunAndIsGivenUpOnlyByTheUser) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  const auto scan = window.scene().scan;
  use("Delete lesion", left_lesion);
  click("segment");
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(structure_at(left_lesion), left_white_matter);

  window.close();
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Cancel));
  window.open(folder / "t1.nii");
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Cancel));
  window.open_result(folder / "s");
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Cancel));
  ASSERT_TRUE(settles());
  EXPECT_TRUE(window.isVisible());
  EXPECT_EQ(window.scene().scan, scan);
  EXPECT_TRUE(window.isWindowModified());

  // A save that fails leaves them unsaved.
  std::filesystem::create_directories(folder / saved_corrections / "in the way");
  ASSERT_NO_FATAL_FAILURE(save_as(folder / "s"));
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Yes));
  ASSERT_TRUE(becomes_idle());
  EXPECT_NE(error(), "");
  EXPECT_TRUE(window.isWindowModified());
  EXPECT_FALSE(has_file("s_dseg.nii.gz"));

  window.open(folder / "t1.nii");
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Discard));
  ASSERT_TRUE(settles()) << error();
  EXPECT_EQ(structure_at(left_lesion), lesion_code);
  EXPECT_FALSE(window.isWindowModified());

  ASSERT_NO_FATAL_FAILURE(save_as(folder / "t"));
  use("Delete lesion", left_lesion);
  window.close();
  ASSERT_NO_FATAL_FAILURE(answer(QMessageBox::Save));
  ASSERT_TRUE(becomes_idle());
  EXPECT_FALSE(window.isVisible()) << error();
  EXPECT_EQ(stored_labels("t_desc-aseg_dseg.nii.gz")[voxel_of(left_lesion)], left_white_matter);
}

TEST_F(Correcting, CorrectionsOutlastAddedFilesAndARunThatFails) {
  ASSERT_NO_FATAL_FAILURE(open_brain());
  const auto add_mask = [&](const std::filesystem::path& file) {
    choose("Use a brain mask…");
    ASSERT_NO_FATAL_FAILURE(name_file(file));
  };
  use("Delete lesion", left_lesion);
  ASSERT_NO_FATAL_FAILURE(add_mask(write_brain("mask.nii")));
  ASSERT_TRUE(settles()) << error();
  EXPECT_TRUE(window.scene().scan->subject.mask);
  EXPECT_EQ(structure_at(left_lesion), left_white_matter);

  const io::Geometry geometry = window.scene().scan->subject.geometry();
  const Labels nothing(geometry.grid().voxels());
  ASSERT_NO_FATAL_FAILURE(add_mask(write("empty.nii", {nothing.data(), geometry.grid()}, geometry)));
  ASSERT_FALSE(done());
  EXPECT_TRUE(window.isWindowModified());
  choose("Save as…");
  ASSERT_NO_FATAL_FAILURE(name_file(folder / "s"));
  EXPECT_FALSE(window.isWindowModified()) << error();
  EXPECT_EQ(stored_labels(saved_corrections)[voxel_of(left_lesion)], left_white_matter);
}

TEST_F(Correcting, AResultWithoutStructuresIsRefused) {
  widget<QCheckBox>("atlas").setChecked(false);
  ASSERT_NO_FATAL_FAILURE(open_phantom());
  use("Brush", {20, 20, 20});
  EXPECT_NE(status().find("need the atlas"), std::string::npos);
  EXPECT_FALSE(window.isWindowModified());
}

TEST(History, UndoesAStepThatChangesAVoxelTwiceAndSparesSnapshots) {
  History history(nullptr, 3);
  history.apply({{0, 17}, {1, 17}, {0, 2}});
  EXPECT_FALSE(history.is_saved());
  EXPECT_TRUE(history.end_step());
  history.mark_saved();
  const Corrections snapshot = history.snapshot();
  history.apply({{1, 17}});
  EXPECT_FALSE(history.end_step());
  history.undo();
  EXPECT_EQ(*history.current(), Labels(3));
  EXPECT_EQ(*snapshot, (Labels{2, 17, 0}));
  history.redo();
  EXPECT_EQ(*history.current(), *snapshot);
  EXPECT_TRUE(history.is_saved());

  // Another step in place of the saved one is not saved.
  history.undo();
  history.apply({{2, 77}});
  history.end_step();
  EXPECT_FALSE(history.is_saved());
  EXPECT_FALSE(history.can_redo());
}

}  // namespace
}  // namespace mixel::view
