#include <nlohmann/json.hpp>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class ResultFiles : public Batch {
 protected:
  const std::string segment_ = "mixel segment --device reference --atlas none --iterations 2 -o out/s ";
};

TEST_F(ResultFiles, ForceLeavesNoneOfAnEarlierRunButItsInputs) {
  ASSERT_THAT(
      run(segment_ + "t1.nii.gz --save mask,corrected,bias,colours --classes 4; touch out/s_notes.txt"),
      Succeeds());
  const std::vector<std::string> earlier = files_in("out");
  EXPECT_THAT(run("echo damaged >cut.nii; " + segment_ + "cut.nii --force"), FailsWith(2, "cut.nii"));
  EXPECT_EQ(files_in("out"), earlier);

  ASSERT_THAT(run(segment_ + "out/s_desc-preproc_T1w.nii.gz --mask out/../out/s_desc-brain_mask.nii.gz "
                             "--force --no-report"),
              Succeeds());
  EXPECT_THAT(files_in("out"), testing::UnorderedElementsAre(
                                   "s_desc-brain_mask.nii.gz", "s_desc-preproc_T1w.nii.gz", "s_dseg.nii.gz",
                                   "s_dseg.tsv", "s_label-CSF_probseg.nii.gz", "s_label-GM_probseg.nii.gz",
                                   "s_label-WM_probseg.nii.gz", "s_notes.txt", "s_stats.json"));
}

TEST_F(ResultFiles, WithoutForceOneEarlierFileIsRefusedBeforeTheImageIsRead) {
  EXPECT_THAT(run("mkdir out; touch out/s_seg.dcm; " + segment_ + "absent.nii"),
              testing::AllOf(FailsWith(2, "s_seg.dcm"), FailsWith(2, "--force")));
  EXPECT_THAT(files_in("out"), ElementsAre("s_seg.dcm"));
}

TEST_F(ResultFiles, ABatchRemovesThoseThatNoBatchMadeOnlyWithForce) {
  EXPECT_EQ(run("scans in/a.nii.gz out/a_{seg.dcm,notes.txt}; batch in -o out").status, 1);
  EXPECT_THAT(column("error"), ElementsAre(HasSubstr("a_seg.dcm")));
  ASSERT_THAT(run("batch in -o out --force --save mask"), Succeeds());
  EXPECT_THAT(files_in("out"), testing::AllOf(Not(Contains("a_seg.dcm")), Contains("a_notes.txt")));

  ASSERT_THAT(run("batch in -o out --force --mask out/a_desc-brain_mask.nii.gz"), Succeeds());
  EXPECT_THAT(files_in("out"), Contains("a_desc-brain_mask.nii.gz"));
}

TEST_F(ResultFiles, ABatchsTableSaysThatAFailedScansEarlierFilesAreStale) {
  ASSERT_THAT(run("scans in/{a,b}.nii.gz; batch in -o out --save mask; sha256sum out/a_* >sums"), Succeeds());
  EXPECT_EQ(run("echo damaged | tee in/c.nii >in/a.nii.gz; batch in -o out").status, 1);
  EXPECT_THAT(run("sha256sum --check sums"), Succeeds());
  EXPECT_THAT(column("status"), ElementsAre("failed", "done", "failed"));
  EXPECT_THAT(column("error"), ElementsAre(HasSubstr("stale"), "n/a", Not(HasSubstr("stale"))));
}

TEST_F(ResultFiles, ForFmriprepEachParticipantHasOneSetWithTheWholeHead) {
  std::vector<std::uint8_t> inner = truth;
  std::replace(inner.begin(), inner.begin() + std::ssize(inner) / 3, 1, 0);
  save("inner.nii", inner);
  const std::string batch = "batch in -o out --mask inner.nii ";
  ASSERT_THAT(run("scans in/sub-1/anat/sub-1_{ce-gd,run-1,run-2}_T1w.nii.gz; " + batch +
                  "--include '*run-1*' --label-order bids --save mask,corrected"),
              Succeeds());
  const std::string prefix = "out/sub-1/anat/sub-1_run-1";
  std::vector<float> head = load(prefix + "_desc-preproc_T1w.nii.gz");
  const std::vector<float> brain = head;
  for (std::size_t i = 0; i < head.size(); ++i) head[i] = inner[i] > 0 ? brain[i] : t1[i];
  ASSERT_NE(head, brain);

  ASSERT_THAT(run("scans in/sub-2/anat/sub-2_T1w.nii.gz; " + batch + "--fmriprep"), Succeeds());
  EXPECT_THAT(column("source", "out", "passed_over"),
              ElementsAre(HasSubstr("sub-1_ce-gd"), HasSubstr("sub-1_run-2")));
  EXPECT_THAT(column("status"), ElementsAre("done", "done"));
  EXPECT_EQ(load(prefix + "_desc-preproc_T1w.nii.gz"), head);
  EXPECT_THAT(files_in("out/sub-2/anat"),
              IsSupersetOf({"sub-2_desc-brain_mask.nii.gz", "sub-2_dseg.nii.gz"}));
  EXPECT_EQ(json(prefix + "_stats.json").at("options").at("label_order"), "bids");
  EXPECT_EQ(json("out/T1w.json").at("SkullStripped"), false);
  EXPECT_THAT(run(batch + "--fmriprep --include '*run-2*'"), FailsWith(2, "sub-1_run-1_stats.json"));

  for (const std::string unfit : {"--label-order fast", "--contrast t2"})
    EXPECT_THAT(run(segment_ + "t1.nii.gz --fmriprep " + unfit), FailsWith(2, "fMRIPrep takes"));
}

}  // namespace
}  // namespace mixel::cli
