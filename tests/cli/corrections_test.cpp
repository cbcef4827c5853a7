// Corrections in `mixel segment` and `mixel batch`.

#include <nlohmann/json.hpp>

#include "mixel/review.hpp"
#include "sample_shell.hpp"

namespace mixel::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Correcting : public SampleShell {
 protected:
  /// A row of that many voxels of lesion in the white matter.
  static std::vector<std::uint8_t> lesion_of(std::size_t voxels) {
    std::vector<std::uint8_t> codes(coarse_grid().voxels());
    std::fill_n(codes.begin() + first_voxel, voxels, 77);
    return codes;
  }
  void save_lesion(const std::string& name, std::size_t voxels) const {
    save(name, ImageView(lesion_of(voxels).data(), coarse_grid()));
  }

  static constexpr std::size_t first_voxel = 28 + 90 * (54 + 108 * 50);
};

TEST_F(Correcting, SegmentTellsOfThemAndNeverTouchesTheirFile) {
  const std::string file = "out/s_desc-corrections_dseg.nii.gz";
  save_lesion(file, 5);
  const std::string drawn = text(file);
  const Outcome without = run("mixel segment a.nii -o out/s");
  ASSERT_THAT(without, SucceedsWith("this result does not use them"));
  EXPECT_TRUE(json("out/s_stats.json").at("corrections").is_null());
  EXPECT_THAT(without.out + text("out/s_report.html"), Not(HasSubstr("by hand")));

  const Outcome with = run("mixel segment a.nii -o out/s --force --corrections " + file);
  ASSERT_THAT(with, AllOf(Succeeds(), Not(SucceedsWith("does not use them"))));
  EXPECT_THAT(with.out, HasSubstr("Corrected by hand: 5 voxels"));
  EXPECT_EQ(json("out/s_stats.json")["corrections"],
            nlohmann::json({{"file", "s_desc-corrections_dseg.nii.gz"}, {"voxels", 5}}));
  EXPECT_THAT(text("out/s_report.html"), AllOf(HasSubstr("This result was corrected by hand in 5 voxels"),
                                               HasSubstr("The labels of 5 voxels were corrected")));
  EXPECT_EQ(load("out/s_desc-aseg_dseg.nii.gz").at(first_voxel), 77);

  EXPECT_THAT(run("mixel segment t1.nii.gz -o out/s --force --atlas none"), Succeeds());
  EXPECT_THAT(run("mixel segment t1.nii.gz -o out/s_desc-corrections --force --atlas none"),
              FailsWith(2, "kept for corrections"));
  EXPECT_EQ(text(file), drawn);
}

TEST_F(Correcting, ABatchRedoesJustTheScanWhoseCorrectionsChanged) {
  const std::string batch = "mixel batch list.csv -o out --no-report ";
  const std::string file = "out/a_desc-corrections_dseg.nii.gz";
  save_lesion("listed.nii", 3);
  save_text("list.csv", "path,corrections\na.nii,\nc.nii,listed.nii\n");
  ASSERT_THAT(run("cp a.nii c.nii; " + batch), SucceedsWith("2 scans to do"));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("n/a", "3"));
  EXPECT_THAT(text("out/index.html"), AllOf(HasSubstr("ml · corrected<"), HasSubstr("ml</small>")));
  const std::string uncorrected = text("out/a_desc-aseg_dseg.nii.gz");

  save_lesion(file, 5);
  EXPECT_THAT(run(batch + "--merge"), FailsWith(1, "1 of 2 scans pending"));
  const Outcome picked_up = run(batch);
  ASSERT_THAT(picked_up, SucceedsWith("1 scan to do"));
  EXPECT_THAT(picked_up.out, HasSubstr("Corrected by hand: 2 scans"));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("5", "3"));
  EXPECT_THAT(run(batch), SucceedsWith("0 scans to do"));

  save_lesion("more.nii.gz", 7);
  ASSERT_THAT(run("mv more.nii.gz " + file + "; " + batch), SucceedsWith("1 scan to do"));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("7", "3"));
  const std::string drawn = text(file);
  ASSERT_THAT(run("mv " + file + " out/c_desc-corrections_dseg.nii.gz; " + batch),
              AllOf(SucceedsWith("2 scans to do"), SucceedsWith("in place of those that the list gives")));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("n/a", "7"));
  EXPECT_EQ(text("out/a_desc-aseg_dseg.nii.gz"), uncorrected);

  save_text("list.csv", "path\nc.nii\n");
  EXPECT_THAT(run(batch + "--force --atlas none"), SucceedsWith("saved corrections are not used"));
  EXPECT_EQ(text("out/c_desc-corrections_dseg.nii.gz"), drawn);
}

TEST_F(Correcting, ALongitudinalBatchCorrectsOneVisit) {
  save_text("list.csv", "path,participant_id,date\na.nii,p,2020-01-01\nb.nii,p,2022-01-01\n");
  const std::string batch = "mixel batch list.csv -o out --longitudinal --no-report";
  ASSERT_THAT(run(batch), SucceedsWith("2 scans to do"));
  save_lesion("out/a_desc-corrections_dseg.nii.gz", 5);
  ASSERT_THAT(run(batch), SucceedsWith("2 scans to do"));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("5", "n/a"));
  EXPECT_EQ(load("out/a_desc-aseg_dseg.nii.gz").at(first_voxel), 77);
  EXPECT_THAT(run(batch), SucceedsWith("0 scans to do"));
  EXPECT_THAT(io::batch_scans(path("out")),
              AllOf(testing::SizeIs(2), testing::Each(testing::Field(&io::BatchScan::joint, true))));
}

TEST_F(Correcting, AResultThatAViewerSavedAndAcceptedIsTheBatchsOwnAfterARerun) {
  const std::string batch = "mixel batch in -o out --save mask --label-order bids --neighbours 18";
  ASSERT_THAT(run("mkdir in; mv a.nii in; " + batch), Succeeds());
  const io::BatchScan scan = io::batch_scans(path("out")).at(0);
  io::record_decision(scan, io::Decision::reject);

  const io::Settings settings = io::batch_settings(scan);
  io::Subject subject = io::load_subject(settings.files);
  EXPECT_THROW(io::save_corrections(scan.prefix, {77}, subject), InputError);
  io::save_corrections(scan.prefix, lesion_of(5), subject);
  const Result result = Engine().analyse(subject.input(), io::options_for(settings, subject));
  io::ResultWriter(settings.save, settings.pipeline, settings.counts())
      .write(subject.input(), subject.geometry(), result, subject.record);
  EXPECT_EQ(json("out/a_stats.json")["corrections"]["file"], "a_desc-corrections_dseg.nii.gz");
  EXPECT_EQ(io::batch_settings(scan).files.corrections, io::corrections_file(scan.prefix));
  EXPECT_FALSE(io::refresh_review(scan).is_current);
  EXPECT_THAT(column("review"), ElementsAre("outdated-reject"));
  EXPECT_THAT(column("status"), ElementsAre("pending"));

  io::record_decision(scan, io::Decision::accept);
  // A corrected result may have a file that the batch's own result had nothing for.
  save("out/a_desc-unexplained_mask.nii.gz", truth);
  ASSERT_THAT(run(batch), SucceedsWith("1 scan to do"));
  EXPECT_THAT(column("review"), ElementsAre("accept"));
  EXPECT_THAT(column("status"), ElementsAre("done"));
  EXPECT_THAT(column("corrected_voxels"), ElementsAre("5"));
}

}  // namespace
}  // namespace mixel::cli
