// `mixel change` and `mixel batch --longitudinal`.

#include <nlohmann/json.hpp>

#include "sample_shell.hpp"

namespace mixel::cli {
namespace {

using ChangeCommand = SampleShell;

TEST_F(ChangeCommand, WritesEachVisitAndTheirChangeAndReplacesAllOfThem) {
  const std::string three = "mixel change --visit a.nii --visit a.nii --visit b.nii -o 'out/<p>' ";
  const Outcome outcome = run(three + "--dates 2020-01-01,2020-01-01,2022-01-01");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, testing::HasSubstr("Lesions at visit 3: 0 new"));
  const nlohmann::json change = json("out/<p>_change.json");
  EXPECT_EQ(change["format"], 1);
  EXPECT_TRUE(change["visits"][1]["change_percent_per_year"]["GM"].is_null());
  const nlohmann::json& last = change["visits"][2];
  EXPECT_NEAR(last["change_percent"]["parenchyma"], -2.97, 0.1);
  EXPECT_NEAR(last["change_percent_per_year"]["Left-Thalamus"], -1.485, 0.1);
  EXPECT_GT(last["uncertainty_percent"]["ventricles"], 0);
  EXPECT_EQ(column("name", "out", "<p>_change").size(), 3 * last["change_percent"].size());
  EXPECT_THAT(column("name", "out", "<p>_ses-3_desc-lesionchange_dseg"),
              testing::ElementsAre("new", "enlarged", "shrunk", "gone"));
  EXPECT_EQ(load("out/<p>_ses-3_desc-lesionchange_dseg.nii.gz").size(),
            load("out/<p>_ses-3_dseg.nii.gz").size());
  const std::string page = text("out/<p>_change.html");
  EXPECT_THAT(page, testing::HasSubstr("no diagnosis"));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr("<p>_")));
  EXPECT_THAT(page, testing::HasSubstr("<h1>&#60;p&#62;</h1>"));
  EXPECT_THAT(change.dump() + page, testing::Not(testing::HasSubstr("2022-")));

  const std::string two = "mixel change --visit b.nii --visit a.nii -o 'out/<p>' --no-report --lesions none ";
  EXPECT_THAT(run(two), FailsWith(2, "--force"));
  ASSERT_THAT(run(two + "--force --dates 2022-01-01,2020-01-01"), Succeeds());
  EXPECT_EQ(json("out/<p>_change.json")["reasons"][0]["code"], "visits_out_of_order");
  for (const char* gone : {"ses-3", ".html", "lesionchange"})
    EXPECT_THAT(files_in("out"), testing::Each(testing::Not(testing::HasSubstr(gone))));
}

TEST_F(ChangeCommand, BadInputGetsItsCauseAndLeavesNothing) {
  const std::string both = "mixel change --visit a.nii --visit b.nii -o out/p ";
  EXPECT_THAT(run("mixel change --visit a.nii b.nii -o out/p"), FailsWith(2, "at least two visits"));
  EXPECT_THAT(run("mixel change a.nii --visit b.nii -o out/p"), FailsWith(2, "one argument too many"));
  EXPECT_THAT(run(both + "--dates 2020-01-01"), FailsWith(2, "one date for each of the 2 visits"));
  EXPECT_THAT(run(both + "--dates 2020-01-01,2021-02-30"), FailsWith(2, "'2021-02-30' is no date"));
  EXPECT_THAT(run(both + "--atlas none"), FailsWith(2, "needs an atlas"));
  EXPECT_THAT(run(both + "--lesions a.nii"), FailsWith(2, "belong to one scan"));
  EXPECT_THAT(run(both + "--series 1"), FailsWith(2, "0 DICOM folders"));
  EXPECT_THAT(run(both + "--visit absent.nii"), FailsWith(2, "absent.nii"));
  EXPECT_THAT(run(both + "--visit t1.nii.gz"), FailsWith(2, "Visit 3: "));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
  EXPECT_THAT(run("gzip -c a.nii > p_ses-1_dseg.nii.gz; mixel change --visit a.nii --visit "
                  "p_ses-1_dseg.nii.gz -o p --force"),
              FailsWith(2, "both an input and an output"));
}

TEST_F(ChangeCommand, ABatchAddsThicknessLaterAndIsDoneWhereItIsWithheld) {
  // The voxels of a.nii are too coarse for thickness.
  save_text("list.csv", "path,participant_id,date\nfine.nii.gz,p,2020-01-01\na.nii,p,2022-01-01\n");
  const std::string batch = "mixel batch list.csv -o out --longitudinal ";
  ASSERT_THAT(run("cp '" MIXEL_CLI_TESTS_FOLDER "/../../volumes/ch2bet.nii.gz' fine.nii.gz; " + batch +
                  "--save parcels"),
              SucceedsWith("2 scans to do"));
  const std::vector<std::string> verdicts = column("verdict");
  const std::string without = text("out/volumes.tsv");
  ASSERT_THAT(run(batch + "--save thickness"), SucceedsWith("2 scans to do"));
  EXPECT_THAT(run(batch + "--save thickness"), SucceedsWith("0 scans to do"));
  EXPECT_EQ(column("verdict"), verdicts);
  EXPECT_THAT(text("out/volumes.tsv"),
              testing::StartsWith(without.substr(0, without.find('\n')) + "\tmean_thickness_mm\t"));
  const std::vector<std::string> scans = column("scan");
  const std::size_t fine = std::ranges::find(scans, "fine") - scans.begin();
  EXPECT_NEAR(std::stod(column("ctx-lh-insula_thickness_mm").at(fine)),
              json("out/fine_stats.json")["thickness_mm"]["ctx-lh-insula"], 1e-3);
  EXPECT_EQ(column("ctx-lh-insula_thickness_mm").at(1 - fine), "n/a");
  EXPECT_THAT(column("mean_thickness_change_mm", "out", "volume_changes"), testing::ElementsAre("n/a"));
  EXPECT_GT(std::stod(column("Left-Frontal_uncertainty_percent", "out", "volume_changes").at(0)), 0);
  EXPECT_THAT(text("out/change/p_change.html"), testing::HasSubstr("<p>Visit 2: "));

  EXPECT_THAT(run(batch), SucceedsWith("0 scans to do"));
  EXPECT_THAT(text("out/volumes.tsv") + text("out/volume_changes.tsv"),
              testing::Not(testing::HasSubstr("ctx-")));
  // A study with no thickness at all still has the columns.
  ASSERT_THAT(run("mixel batch list.csv -o coarse --include a.nii --save thickness --no-report"), Succeeds());
  EXPECT_THAT(column("Right-Insula_thickness_mm", "coarse"), testing::ElementsAre("n/a"));
}

TEST_F(ChangeCommand, ABatchShardsAndResumesByParticipant) {
  // The later scan of "A/1" comes first by its name. The participant B has one scan.
  save_text("list.csv",
            "path,participant_id,date\nx.nii,A/1,2022-01-01\ny.nii,B,2020-01-01\nz.nii,A/1,2020-01-01\n");
  const std::string batch = "mixel batch list.csv -o out --longitudinal ";
  ASSERT_THAT(run("cp b.nii x.nii; cp a.nii y.nii; cp a.nii z.nii; " + batch + "--shard 0/2"),
              SucceedsWith("2 scans to do"));
  ASSERT_THAT(run(batch + "--shard 1/2"), SucceedsWith("1 scan to do"));
  EXPECT_THAT(column("first_scan", "out", "volume_changes"), testing::ElementsAre("z"));
  EXPECT_NEAR(std::stod(column("parenchyma_change_percent", "out", "volume_changes").at(0)), -2.97, 0.1);
  EXPECT_GT(std::stod(column("parenchyma_uncertainty_percent", "out", "volume_changes").at(0)), 0);
  EXPECT_THAT(column("lesions_new", "out", "volume_changes"), testing::ElementsAre("0"));
  std::vector<std::string> files = files_in("out/change");
  std::ranges::sort(files);
  ASSERT_THAT(files, testing::SizeIs(3));
  EXPECT_THAT(text("out/index.html"), testing::HasSubstr("change/" + files[0]));
  const nlohmann::json later = json("out/change/" + files[1])["visits"][1];
  EXPECT_EQ(later["prefix"], "../x");
  EXPECT_NEAR(later["years"], 2, 0.01);

  EXPECT_THAT(run(batch), SucceedsWith("0 scans to do"));
  EXPECT_THAT(run("rm out/change/*.tsv; " + batch + "--dry-run").out, testing::HasSubstr("2 scans to do"));
  // A run that ends between withdrawing the change and renewing it leaves the visits to do.
  ASSERT_THAT(run("LD_PRELOAD=" MIXEL_FAULT_LIBRARY " MIXEL_FAULTS=lost_after=60 " + batch),
              testing::Not(Succeeds()));
  ASSERT_THAT(run(batch), SucceedsWith("2 scans to do"));
  // A visit that is done again by itself takes the change with it.
  ASSERT_THAT(run(batch + "--include x.nii"), SucceedsWith("1 scan to do"));
  EXPECT_THAT(files_in("out/change"), testing::IsEmpty());
  ASSERT_THAT(run(batch), SucceedsWith("2 scans to do"));
  ASSERT_THAT(files_in("out/change"), testing::SizeIs(3));
  // One bad visit fails its participant, and no earlier change is left to speak for it.
  EXPECT_THAT(run("echo damaged > z.nii; " + batch), FailsWith(1, "2 of 3 scans failed"));
  EXPECT_THAT(column("status"), testing::ElementsAre("failed", "done", "failed"));
  EXPECT_THAT(files_in("out/change"), testing::IsEmpty());
  EXPECT_THAT(run(batch + "--atlas none"), FailsWith(2, "needs an atlas"));
}

}  // namespace
}  // namespace mixel::cli
