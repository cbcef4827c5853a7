#include <nlohmann/json.hpp>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using BatchInput = Batch;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(BatchInput, ABidsDataSetGivesBidsDerivatives) {
  const Outcome outcome = run(R"sh(
    scans study/sub-01/ses-a/anat/sub-01_ses-a_{run-1_T1w,run-2_T1w,T2w,part-phase_T1w}.nii.gz \
      study/sub-01/ses-b/anat/sub-01_ses-b_T1w.nii.gz study/sub-02/anat/sub-02_T1w.nii.gz \
      study/sub-03/func/sub-03_task-rest_bold.nii.gz study/derivatives/other/sub-09/anat/sub-09_T1w.nii.gz
    batch study -o study/derivatives/mixel && ln -s study/derivatives/mixel out)sh");
  ASSERT_THAT(outcome, SucceedsWith("sub-03 has no T1w"));
  EXPECT_THAT(column("scan"),
              ElementsAre("sub-01/ses-a/anat/sub-01_ses-a_run-1", "sub-01/ses-a/anat/sub-01_ses-a_run-2",
                          "sub-01/ses-b/anat/sub-01_ses-b", "sub-02/anat/sub-02"));
  EXPECT_THAT(column("participant_id"), ElementsAre("sub-01", "sub-01", "sub-01", "sub-02"));
  EXPECT_THAT(column("session_id"), ElementsAre("ses-a", "ses-a", "ses-b", "n/a"));
  EXPECT_EQ(json("out/dataset_description.json").at("DatasetType"), "derivative");
  EXPECT_THAT(text("out/.bidsignore"), HasSubstr("*_stats.json\n"));
  EXPECT_THAT(text("out/.bidsignore"), HasSubstr("*_lesions.tsv\n"));
  EXPECT_THAT(text("out/index.html"), HasSubstr("href=\"./sub-02/anat/sub-02_report.html\""));

  ASSERT_THAT(run("mixel segment t1.nii.gz -o one/sub-02 --atlas none --device reference --iterations 8 "
                  "--tolerance 0.1"),
              Succeeds());
  EXPECT_THAT(files_in("out/sub-02/anat"), testing::UnorderedElementsAreArray(files_in("one")));
  EXPECT_THAT(compare_folders("out/sub-02/anat", "one"), Succeeds());
  EXPECT_NEAR(std::stod(column("GM_ml").at(3)), json("one/sub-02_stats.json").at("volumes_ml").at("GM"),
              1e-3);

  ASSERT_THAT(run("batch study -o t2 --contrast t2 --save corrected"), Succeeds());
  EXPECT_EQ(json("t2/T2w.json").at("SkullStripped"), true);
  EXPECT_THAT(column("source", "t2"), ElementsAre("sub-01/ses-a/anat/sub-01_ses-a_T2w.nii.gz"));
}

TEST_F(BatchInput, AFolderIsMirroredWithoutItsMasksAndOutputs) {
  ASSERT_THAT(run(R"sh(
    scans in/{a,b}/t1.nii.gz in/{x.nii.gz,x_mask.nii.gz,x_dseg.nii.gz,._x.nii.gz}
    gzip -dc t1.nii.gz >in/x.nii; echo notes >in/notes.txt; ln -s .. in/a/loop
    batch in -o in/out --save corrected && batch in -o out)sh"),
              Succeeds());
  EXPECT_THAT(column("scan"),
              ElementsAre("a/t1", "b/t1", testing::StartsWith("x-"), testing::StartsWith("x-")));
  EXPECT_NE(column("scan").at(2), column("scan").at(3));
}

TEST_F(BatchInput, AListMaySpellItsPathsAsPeopleAndSpreadsheetsDo) {
  ASSERT_THAT(run("scans in/a.nii.gz 'in/b, c/d.nii.gz'"), Succeeds());
  for (const std::string list : {R"(a.nii.gz\nb, c/d.nii.gz\n)",
                                 R"(\xef\xbb\xbf# two\r\n\r\n "b, c\\d.nii.gz" \r\n./a.nii.gz\r\na.nii.gz)",
                                 R"(Our study,\nage,Path\n61,a.nii.gz\n,\n70,"b, c/d.nii.gz"\n)",
                                 R"(path;age\nin/a.nii.gz;61,5\nin/b, c/d.nii.gz;70\n)"}) {
    const std::string start = list.starts_with("path;") ? "in/" : "";
    ASSERT_THAT(run("printf '" + list + "' >in/list; batch in/list -o out"), Succeeds()) << list;
    EXPECT_THAT(column("scan"), ElementsAre(start + "a", start + "b, c/d")) << list;
  }
}

TEST_F(BatchInput, FileNamesStayText) {
  ASSERT_THAT(run(R"sh(
    scans in/{'<img src=x>','=1+1',$'a\tb\nc','q"#?',$'\xff'}.nii.gz
    batch in -o out)sh"),
              Succeeds());
  EXPECT_THAT(column("scan"), ElementsAre("<img src=x>", "./=1+1", "a b c", R"("q""#?")", "ÿ"));
  EXPECT_THAT(text("out/index.html"), testing::Not(HasSubstr("<img")));
  EXPECT_THAT(text("out/index.html"), HasSubstr(R"(<a href="./q%22%23%3F_report.html">)"));
  EXPECT_THAT(text("out/index.html"), HasSubstr(">q&#34;#?</a>"));
}

TEST_F(BatchInput, ABadScanIsRecordedAndTheRestGoOn) {
  EXPECT_THAT(run(R"sh(
    scans a.nii.gz d.nii.gz; head -c 999 t1.nii.gz >b.nii.gz; printf '%s.nii.gz\n' a b c d >list
    batch list -o out --jobs 1)sh"),
              FailsWith(1, "2 of 4 scans failed"));
  EXPECT_THAT(column("status"), ElementsAre("done", "failed", "failed", "done"));
  EXPECT_THAT(column("error"), ElementsAre("n/a", HasSubstr("cut short"), HasSubstr("c.nii.gz"), "n/a"));
  EXPECT_THAT(files_in("out"), testing::Not(testing::Contains(testing::StartsWith("b_"))));
  EXPECT_THAT(run("scans b.nii.gz c.nii.gz; batch list -o out"), SucceedsWith("2 scans to do, 2 up to date"));
}

TEST_F(BatchInput, MistakesAreNamedAndLeaveNothing) {
  ASSERT_THAT(run(R"sh(
    scans in/a.nii.gz; mkdir empty raw; echo '{"Name": "raw"}' >raw/dataset_description.json
    echo typo.nii.gz >typos; echo in/a.nii.gz | iconv -t UTF-16 >wide)sh"),
              Succeeds());
  for (const auto& [words, named] : {std::pair{"absent -o out", "'absent'"},
                                     {"empty -o out", "no scan"},
                                     {"t1.nii.gz -o out", "mixel segment"},
                                     {"typos -o out", "typo.nii.gz"},
                                     {"wide -o out", "UTF-8"},
                                     {"in -o in", "folder of their own"},
                                     {"in -o raw --force", "another BIDS data set"},
                                     {"in -o out --mask absent.nii", "absent.nii"},
                                     {"in -o out --shard 2/2", "I/N"},
                                     {"in -o out --shard 0/2 --merge", "leave out --shard"},
                                     {"in -o out --jobs 0", "--jobs"}}) {
    EXPECT_THAT(run(std::string("batch ") + words), FailsWith(2, named)) << words;
  }
  EXPECT_THAT(run(R"(printf 't1.nii.gz\nM\374ller.nii\n' >latin; batch latin -o out)"),
              FailsWith(2, "UTF-8"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

}  // namespace
}  // namespace mixel::cli
