#include <cmath>
#include <nlohmann/json.hpp>

#include "batch_shell.hpp"
#include "io/dicom_data_set.hpp"
#include "mixel/review.hpp"

namespace mixel::cli {
namespace {

using io::test::DataSet;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct MadeSeries {
  std::string patient;
  int number = 0;
  std::string description = "t1_mprage";
  std::string kind = "3D";
  std::string date = "20200101";
  std::string type = R"(ORIGINAL\PRIMARY\M)";
  std::string modality = "MR";
  std::size_t first = 0;
  std::size_t end = 26;
  /// Of the voxels, in mm.
  std::string width = "4";
};

class BatchDicom : public Batch {
 protected:
  /// The small brain as classic slices. A patient has a study for each date.
  void save_series(const std::string& folder, const MadeSeries& made) const {
    const std::string study = "2.25." + std::to_string(made.patient.back()) + made.date;
    const std::string series = study + '.' + std::to_string(made.number);
    const std::size_t area = grid.size[0] * grid.size[1];
    const std::string stem = folder + '/' + series + '.';
    for (std::size_t z = made.first; z < made.end; ++z) {
      std::string pixels;
      for (std::size_t i = 0; i < area; ++i)
        pixels += DataSet::little(std::lround(std::abs(t1[z * area + i])), 2);
      DataSet slice;
      slice.set(0x0008'0008, "CS", made.type).set(0x0008'0018, "UI", series + '.' + std::to_string(z));
      slice.set(0x0008'0020, "DA", made.date)
          .set(0x0008'0060, "CS", made.modality)
          .set(0x0008'0070, "LO", "SIEMENS");
      slice.set(0x0008'103e, "LO", made.description).set(0x0008'1090, "LO", "Prisma");
      slice.set(0x0010'0010, "PN", "Secret^" + made.patient).set(0x0010'0020, "LO", "Secret" + made.patient);
      slice.set(0x0018'0023, "CS", made.kind).set(0x0018'0080, "DS", "2300").set(0x0018'0081, "DS", "2.98");
      slice.set(0x0018'0082, "DS", "900").set(0x0018'0087, "DS", "3");
      slice.set(0x0020'000d, "UI", study).set(0x0020'000e, "UI", series);
      slice.set(0x0020'0011, "IS", std::to_string(made.number)).set(0x0020'0013, "IS", std::to_string(z + 1));
      slice.set(0x0020'0032, "DS", R"(0\0\)" + std::to_string(4 * z))
          .set(0x0020'0037, "DS", R"(1\0\0\0\1\0)");
      slice.set_short(0x0028'0002, 1)
          .set(0x0028'0004, "CS", "MONOCHROME2")
          .set(0x0028'0030, "DS", R"(4\)" + made.width);
      slice.set_short(0x0028'0010, grid.size[1]).set_short(0x0028'0011, grid.size[0]);
      slice.set_short(0x0028'0100, 16)
          .set_short(0x0028'0101, 16)
          .set_short(0x0028'0102, 15)
          .set_short(0x0028'0103, 0);
      save_text(stem + std::to_string(z), slice.set(0x7fe0'0010, "OW", pixels).file());
    }
  }
};

TEST_F(BatchDicom, ChoosesEachStudysAnatomicalSeriesAndRecordsIt) {
  for (const std::string patient : {"a", "b"}) {
    const std::string folder = "in/" + patient;
    save_series(folder, {patient, 1, "localizer"});
    save_series(folder, {patient, 4, "t1_se", "2D"});
    save_series(folder, {patient, 5});
    save_series(folder, {.patient = patient, .number = 6, .type = R"(ORIGINAL\PRIMARY\P)"});
    save_series(folder, {patient, 7, "t2_flair"});
  }
  save_series("in/b", {.patient = "b", .number = 2, .description = "again", .end = 3});
  save_series("in/ct", {.patient = "c", .number = 2, .description = "head", .modality = "CT"});
  const Outcome plan = run("batch in -o out --dry-run");
  EXPECT_THAT(plan.out, AllOf(HasSubstr("b: series 5, t1_mprage"), HasSubstr("localizer: a localiser"),
                              HasSubstr("2 scans to do")));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());

  ASSERT_THAT(run("batch in -o out"), SucceedsWith("'ct' has no anatomical MR series"));
  EXPECT_THAT(column("scan"), ElementsAre("a", "b"));
  EXPECT_THAT(column("series_number"), Each("5"));
  EXPECT_THAT(column("manufacturer"), Each("Siemens"));
  EXPECT_THAT(text("out/passed_over.tsv"),
              AllOf(HasSubstr("CT, not MR"), HasSubstr("phase"), HasSubstr("3 slices"),
                    HasSubstr("t1_se\tthe study's scan is series 5")));
  EXPECT_EQ(json("out/b_stats.json").at("source"), nlohmann::json::parse(R"({"SeriesNumber": 5,
      "SeriesDescription": "t1_mprage", "Manufacturer": "Siemens", "ManufacturersModelName": "Prisma",
      "MagneticFieldStrength": 3, "EchoTime": 0.00298, "RepetitionTime": 2.3, "InversionTime": 0.9})"));
  EXPECT_EQ(run("grep -rlE 'Secret|20200101' out || find out | grep Secret").out, "");

  ASSERT_THAT(run("batch in -o out --series number:4"), SucceedsWith("Replacing the results of 2 scans"));
  EXPECT_THAT(column("series_description"), ElementsAre("t1_se", "t1_se"));
  EXPECT_THAT(run("batch in -o out --series 'name:T1_S*' --dry-run").out, HasSubstr("2 up to date"));
  EXPECT_THAT(run("batch in -o out --series 3 --dry-run").out,
              AllOf(HasSubstr("a: series 5"), HasSubstr("b: series 4")));
  EXPECT_THAT(run("batch in -o out --with flair --dry-run").out, HasSubstr("t1_mprage; with series 7"));
  ASSERT_THAT(run("mixel segment in/b -o one --atlas none --device reference --iterations 2"),
              AllOf(SucceedsWith("is DICOM series number 5, t1_mprage"),
                    SucceedsWith("series 4, t1_se, 28x30x26 (2D, where another is 3D)")));
  EXPECT_EQ(json("one_stats.json").at("source").at("SeriesNumber"), 5);
}

TEST_F(BatchDicom, AScanOpensAgainWithTheSeriesThatTheBatchChose) {
  save_series("in/a", {"a", 4, "t1_se", "2D"});
  save_series("in/a", {"a", 5});
  save_series("in/a", {"a", 7, "t2_flair"});
  ASSERT_THAT(run("batch in -o out --series number:4 --with flair --no-report"), Succeeds());
  const io::BatchScan scan = io::batch_scans(path("out")).at(0);
  const io::Subject subject = io::load_subject(io::batch_settings(scan).files);
  EXPECT_EQ(subject.record.source.value().series_number, 4);
  EXPECT_THAT(subject.record.notes, testing::Contains(HasSubstr("series number 7")));
  ASSERT_THAT(run("rm in/a/*20200101.4.*"), Succeeds());
  EXPECT_THAT([&] { io::batch_settings(scan); },
              testing::ThrowsMessage<InputError>(HasSubstr("DICOM series")));
}

TEST_F(BatchDicom, AStudyWithTwoCandidatesFailsWithTheirList) {
  save_series("in/a", {"a", 2});
  ASSERT_THAT(run("batch in -o out"), Succeeds());
  save_series("in/a", {"a", 3, "t1_repeat"});
  EXPECT_THAT(run("batch in -o out"), FailsWith(1, "2: series 3, t1_repeat"));
  EXPECT_THAT(column("error"), ElementsAre(AllOf(HasSubstr("series 3"), HasSubstr("--series"))));
}

TEST_F(BatchDicom, AScanIsASeriesWhereverItsFilesLie) {
  save_series("in/split/00", {.patient = "a", .number = 2, .end = 20});
  save_series("in/split/01", {.patient = "a", .number = 2, .first = 20});
  save_series("in/disc/series", {"b", 2, "t1_se", "2D"});
  save_series("in/copy of disc", {"b", 2, "t1_se", "2D"});
  save_text("in/disc/dicomdir", DataSet().set(0x0004'1130, "CS", "DISC").file("1.2.840.10008.1.3.10"));
  save_text("in/split/report",
            DataSet().set(0x0020'000e, "UI", "2.25.9").file("1.2.840.10008.5.1.4.1.1.88.22"));
  save_series("in/heap", {"c", 2});
  save_series("in/heap", {"d", 2});
  ASSERT_THAT(run("batch in -o out"), SucceedsWith("counts once"));
  EXPECT_THAT(column("scan"), ElementsAre("copy of disc", StartsWith("heap-"), StartsWith("heap-"), "split"));
  EXPECT_THAT(column("GM_ml"), Each(column("GM_ml").at(0)));
  EXPECT_THAT(run("batch in -o out"), SucceedsWith("4 up to date"));
  EXPECT_THAT(run("printf '%s\\n' in/split in/disc >list; batch list -o listed --dry-run").out,
              HasSubstr("in/disc: series 2"));
}

TEST_F(BatchDicom, ADamagedSliceOrFolderFailsItsScan) {
  save_series("in/a", {"a", 2});
  save_series("in/b", {.patient = "b", .number = 2, .end = 1});
  EXPECT_THAT(run("truncate -s 600 in/a/*.25; truncate -s 140 in/b/*; batch in -o out"),
              FailsWith(1, "2 of 2 scans failed"));
  EXPECT_THAT(column("error"), ElementsAre(HasSubstr("cut short"), HasSubstr("damaged")));
}

TEST_F(BatchDicom, AVolumeFileIsDoneWithoutADicomSegmentation) {
  EXPECT_THAT(run("scans in/a.nii.gz; batch in -o out --save dicom-seg"),
              SucceedsWith("1 scan will have none"));
  EXPECT_THAT(run("batch in -o out --save dicom-seg"), SucceedsWith("1 up to date"));
}

TEST_F(BatchDicom, APatientsStudiesAreSessions) {
  save_series("in/p1/x/t1", {.patient = "a", .number = 2, .date = "20220101", .width = "4.4"});
  save_series("in/p1/y/t1", {"a", 2});
  save_series("in/p2/t1", {"b", 2});
  save_text("in/participants.tsv", "participant_id\tage\np1\t70\np2\t30\n");
  ASSERT_THAT(run("batch in -o out"), Succeeds());
  EXPECT_THAT(column("participant_id"), ElementsAre("p1", "p1", "p2"));
  EXPECT_THAT(column("session_id"), ElementsAre("ses-2", "ses-1", "n/a"));
  EXPECT_THAT(column("age"), ElementsAre("70", "70", "30"));
  EXPECT_THAT(column("years", "out", "volume_changes"), ElementsAre("2.001"));
  EXPECT_THAT(column("brain_change_percent", "out", "volume_changes"), ElementsAre("10.000"));
  EXPECT_THAT(text("out/volume_changes.tsv"), Not(HasSubstr("2022")));

  save_series("in/p1/x/t1", {.patient = "a", .number = 3, .date = "20220101"});
  ASSERT_THAT(run("batch in -o out"), FailsWith(1, "Choose one"));
  EXPECT_THAT(column("no_change_because", "out", "volume_changes"), ElementsAre("this scan failed"));
}

}  // namespace
}  // namespace mixel::cli
