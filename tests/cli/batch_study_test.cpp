#include <nlohmann/json.hpp>
#include <random>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using BatchStudy = Batch;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(BatchStudy, MasksMapsAndOtherToolsImagesArePassedOver) {
  ASSERT_THAT(run(R"sh(
    scans in/a/{t1,mask,truth,fraction_gm,t1_pve_0,aparc+aseg,brainmask}.nii.gz in/lesion_01.nii.gz \
      in/prep/sub-01/anat/sub-01_{desc-preproc,space-MNI_res-2_desc-preproc,desc-brain}_T1w.nii.gz \
      in/prep/sub-02/anat/sub-02_{desc-preproc_,}T1w.nii.gz
    batch in -o out)sh"),
              SucceedsWith("Passed over a/truth.nii.gz"));
  EXPECT_THAT(column("source"), ElementsAre("a/t1.nii.gz", "lesion_01.nii.gz",
                                            "prep/sub-01/anat/sub-01_desc-preproc_T1w.nii.gz",
                                            "prep/sub-02/anat/sub-02_T1w.nii.gz"));
  EXPECT_EQ(column("reason", "out", "passed_over").size(), 9U);
  EXPECT_THAT(run("batch in -o out --dry-run --include sub-01 --include 'a/*'").out,
              HasSubstr("0 scans to do, 2 up"));
  EXPECT_THAT(run("batch in -o out --dry-run --include '*space-MNI*'").out, HasSubstr("1 scan to do, 0 up"));
  EXPECT_THAT(run("batch in -o out --include sub-09"), FailsWith(2, "'sub-09'"));
}

TEST_F(BatchStudy, HonoursBidsignoreAndNamesDatalad) {
  save_text("in/.bidsignore", "# old\r\nsub-02/\r\n*_run-*\r\n!**/anat/*_run-2_*\r\n/anat\r\n");
  EXPECT_THAT(run(R"sh(
    scans in/sub-01/anat/sub-01_run-{1,2}_T1w.nii.gz in/sub-02/anat/sub-02_T1w.nii.gz; mkdir -p in/sub-0{3,4}/anat
    ln -s ../../.git/annex/objects/Xx/MD5E-s1--0.nii.gz in/sub-03/anat/sub-03_T1w.nii.gz
    echo /annex/objects/MD5E-s1--0.nii.gz >in/sub-04/anat/sub-04_T1w.nii.gz
    batch in -o out)sh"),
              FailsWith(1, "2 of 3 scans failed"));
  EXPECT_THAT(column("scan").at(0), testing::EndsWith("run-2"));
  EXPECT_THAT(column("error"), ElementsAre("n/a", HasSubstr("datalad get"), HasSubstr("datalad get")));
}

TEST_F(BatchStudy, AListIsReadAsCsv) {
  ASSERT_THAT(run("scans {a,b,c,d,e}.nii.gz"), Succeeds());
  save_text("list.csv",
            "note,path,PD\r\n\"two\r\n# lines, \"\"quoted\"\"\",a.nii.gz,yes\r\n5\" "
            "coil,b.nii.gz,no\r\n#1,c.nii.gz,no\r\n"
            "\"big\" head,d.nii.gz,no\r\n# 7\" remark\r\n-1.5,e.nii.gz,\r\n");
  const Outcome outcome = run("batch list.csv -o out");
  ASSERT_THAT(outcome, SucceedsWith("names a file: #1,c.nii.gz"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("remark")));
  EXPECT_THAT(column("scan"), ElementsAre("a", "b", "d", "e"));
  EXPECT_THAT(column("PD"), ElementsAre("yes", "no", "no", "n/a"));
  EXPECT_EQ(column("note").at(3), "-1.5");
  EXPECT_THAT(run("printf 'path,age\\na.nii.gz,61,5' >ragged; batch ragged -o out --dry-run"),
              SucceedsWith("more cells"));
  save_text("list.csv", "note,path\n\"open,a.nii.gz\nx,b.nii.gz\n\"y, z\",c.nii.gz\n");
  EXPECT_THAT(run("batch list.csv -o out"), FailsWith(2, "Line 2"));
}

TEST_F(BatchStudy, NoNoteInAListLosesARow) {
  constexpr int rows = 200;
  ASSERT_THAT(run("touch {1..200}.nii"), Succeeds());
  std::mt19937 random(15);
  for (const char separator : {',', ';', '\t'}) {
    std::string list = std::string("path") + separator + "note\n";
    for (int row = 1; row <= rows; ++row) {
      list += std::to_string(row) + ".nii" + separator + '"';
      for (auto length = random() % 8; length > 0; --length)
        list += std::array{"\"\"", "\n", "\r\n", ",", ";", "\t", "#", " ", "x"}[random() % 9];
      list += "\"\n";
    }
    save_text("list", list);
    EXPECT_THAT(run("batch list -o out --dry-run").out, HasSubstr("\n200 scans to do")) << separator;
  }
}

TEST_F(BatchStudy, AccentsStayDistinctAndReadable) {
  ASSERT_THAT(run(R"sh(scans in/{$'b\xe8',$'b\xe9',$'c\xc3\xa9',$'ce\xcc\x81'}.nii.gz; batch in -o out)sh"),
              Succeeds());
  EXPECT_THAT(column("scan"), ElementsAre("bè", "bé", StartsWith("ce\xcc\x81-"), StartsWith("cé-")));
  EXPECT_THAT(text("out/index.html"), AllOf(HasSubstr("./b%E9_report.html"), HasSubstr("bé</a>")));
  EXPECT_THAT(run(R"sh(scans $'ze\xcc\x81.nii.gz'; echo zé.nii.gz >list; batch list -o listed)sh"),
              Succeeds());
}

TEST_F(BatchStudy, TheTableHasTheParticipantsAndTheScanner) {
  save_text("in/participants.tsv",
            "\xEF\xBB\xBFparticipant_id\tage\tstatus\tz\r\nsub-01\t240\t=ill\t-0.5\r\n");
  save_text("in/participants.json", R"({"age": {"Description": "At entry", "Units": "months"}})");
  save_text("in/T1w.json", R"({"Manufacturer": "GE", "MagneticFieldStrength": 1.5})");
  save_text("in/sub-02/anat/sub-02_T1w.json", R"({"MagneticFieldStrength": 3})");
  save_text("in/sub-01/sub-01_sessions.tsv", "session_id\tage\nses-b\t246\n");
  ASSERT_THAT(
      run("scans in/sub-01/ses-a/anat/sub-01_ses-a_T1w.nii.gz in/sub-01/ses-b/anat/sub-01_ses-b_T1w.nii.gz "
          "in/sub-02/anat/sub-02_T1w.nii.gz; batch in -o out"),
      SucceedsWith("no row for 'sub-02'"));
  EXPECT_THAT(column("age"), ElementsAre("240", "246", "n/a"));
  EXPECT_THAT(column("participant_status"), ElementsAre("'=ill", "'=ill", "n/a"));
  EXPECT_THAT(column("z"), ElementsAre("-0.5", "-0.5", "n/a"));
  EXPECT_THAT(column("manufacturer"), Each("GE"));
  EXPECT_THAT(column("field_strength_t"), ElementsAre("1.5", "1.5", "3"));
  EXPECT_EQ(json("out/volumes.json").at("age").at("Units"), "months");
  EXPECT_THAT(column("years", "out", "volume_changes"), ElementsAre("0.500"));
  EXPECT_THAT(text("out/index.html"), AllOf(HasSubstr("GM against age"), HasSubstr("data:image/jpeg")));

  const auto save_date = [&](const std::string& session, const std::string& date) {
    const std::string name = "sub-01_ses-" + session;
    save_text("in/sub-01/ses-" + session + '/' + name + "_scans.tsv",
              "filename\tacq_time\nanat/" + name + "_T1w.nii.gz\t" + date);
  };
  save_date("a", "2021-01-01T10:00:00");
  save_date("b", "2020-01-01");
  ASSERT_THAT(run("batch in -o out"), Succeeds());
  EXPECT_THAT(column("first_session_id", "out", "volume_changes"), ElementsAre("ses-b"));
  EXPECT_THAT(column("years", "out", "volume_changes"), ElementsAre("1.002"));
  ASSERT_THAT(run("rm -r in/sub-01/ses-b; batch in -o out"), Succeeds());
  EXPECT_THAT(files_in("out"), Not(Contains("volume_changes.tsv")));
}

TEST_F(BatchStudy, EachScanHasItsOwnChannelsAndMasks) {
  std::vector<float> t2(t1.size());
  std::vector<std::uint8_t> half = truth;
  for (std::size_t i = 0; i < t1.size(); ++i) t2[i] = truth[i] == 0 ? 0 : 400 - 80 * truth[i] + i % 11;
  std::fill_n(half.begin(), half.size() / 2, 0);
  for (const char* name : {"t2", "in/sub-01/anat/sub-01_run-1_T2w", "in/sub-01/anat/sub-01_run-2_T2w"})
    save(name + std::string(".nii.gz"), t2);
  save("half.nii.gz", half);
  ASSERT_THAT(run("scans in/sub-01/anat/sub-01_run-2_T1w.nii.gz in/sub-02/anat/sub-02_T1w.nii.gz; batch in "
                  "-o out --with t2"),
              SucceedsWith("sub-02: There is no T2w"));
  EXPECT_THAT(column("further_channels"), ElementsAre("T2w", "n/a"));
  EXPECT_EQ(json("out/sub-01/anat/sub-01_run-2_stats.json").at("images").at(1), "sub-01_run-2_T2w.nii.gz");
  EXPECT_THAT(run("touch in/sub-01/anat/*2_T2w*; batch in -o out --with t2"), SucceedsWith("1 scan to do"));
  EXPECT_THAT(run("batch in -o out --with flair"), FailsWith(2, "No scan has a FLAIR"));

  save_text("list", "t1,t2,mask\na.nii.gz,t2.nii.gz,\nb.nii.gz,n/a,half.nii.gz\n");
  ASSERT_THAT(run("scans {a,b}.nii.gz; batch list -o listed --save corrected"), Succeeds());
  EXPECT_THAT(files_in("listed"),
              AllOf(Contains("a_desc-preproc_ch2.nii.gz"), Not(Contains("b_desc-preproc_ch2.nii.gz"))));
  EXPECT_LT(std::stod(column("brain_ml", "listed").at(1)),
            0.6 * std::stod(column("brain_ml", "listed").at(0)));
  EXPECT_THAT(run("touch half.nii.gz; batch list -o listed --save corrected"), SucceedsWith("1 scan to do"));
}

TEST_F(BatchStudy, RunsAsABidsApp) {
  const std::string app =
      "app() { mixel-bids in out \"$@\" --atlas none --device reference --iterations 8 --tolerance 0.1; }\n";
  ASSERT_THAT(run(app + R"sh(for n in 1 2 3; do scans in/sub-$n/anat/sub-${n}_T1w.nii.gz; done
    app participant --participant-label 1 sub-3 --n_cpus 1)sh"),
              SucceedsWith("2 scans to do"));
  EXPECT_THAT(files_in("out"), AllOf(Contains("dataset_description.json"), Not(Contains("sub-2")),
                                     Not(Contains("volumes.tsv"))));
  EXPECT_THAT(run(app + "app group"), FailsWith(1, "1 of 3 scans pending"));
  EXPECT_THAT(run(app + "app participant --participant_label 2 && app group && batch in -o whole"),
              Succeeds());
  EXPECT_THAT(compare_folders("out", "whole"), Succeeds());
  EXPECT_THAT(run(app + "app participant --participant-label 9"), FailsWith(2, "no participant '9'"));
  EXPECT_THAT(run(app + "app subject"), FailsWith(2, "'participant' or 'group'"));
}

TEST_F(BatchStudy, InBidsOrderOnlyTheFractionsHaveATissuesLabel) {
  ASSERT_THAT(run("scans in/a.nii.gz; batch in -o out --label-order bids --save posteriors"), Succeeds());
  EXPECT_EQ(run("cd out; echo *label-*").out,
            "a_label-CSF_probseg.nii.gz a_label-GM_probseg.nii.gz a_label-WM_probseg.nii.gz\n");
  EXPECT_THAT(files_in("out"), Contains("a_desc-posteriorGM_probseg.nii.gz"));
}

TEST_F(BatchStudy, SlurmOptionsReplaceTheDefaults) {
  save_text("bin/sbatch", "#!/bin/sh\necho \"$@\" >>calls\necho '7;far'\n");
  const std::string scripts = "'" MIXEL_CLI_TESTS_FOLDER "/../../tools/slurm'";
  const auto calls = [&](const std::string& options) {
    return run("chmod +x bin/sbatch; scans in/a.nii.gz; rm -f calls; PATH=bin:$PATH " + scripts +
               "/submit 8 " + options + " -- in -o out >log && sed 's| /.*||' calls")
        .out;
  };
  EXPECT_EQ(calls("--mem=16G -c 2 --clusters=near,far -A lab -p gpu --gpus=1"),
            "--parsable --array=0-7 --mem=16G -c 2 --clusters=near,far -A lab -p gpu --gpus=1\n"
            "--parsable --dependency=afterany:7 --mem-per-cpu=1G -A lab --clusters=far\n");
  EXPECT_THAT(calls("--partition=long"), AllOf(HasSubstr("0-7 --mem-per-cpu=1G --cpus-per-task=4"),
                                               HasSubstr("1G --partition=long --clusters")));
  EXPECT_EQ(run("cat " + scripts + "/*.sbatch | grep -c '^#SBATCH --mem'").out, "0\n");
}

TEST_F(BatchStudy, OnSlurmTheUsersBatchOptionsWin) {
  // This sbatch runs each job at once, and the tasks of an array in turn.
  save_text("bin/sbatch", R"sh(#!/bin/bash
    while [[ $1 != *.sbatch ]]; do [[ $1 != --array=* ]] || last=${1#*-*-*-}; shift; done
    for task in $(seq 0 "${last:-0}"); do
      SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=2 bash "$@" >>jobs.log 2>&1
    done
    echo 7)sh");
  ASSERT_THAT(run("chmod +x bin/sbatch; scans in/{a,b,c,d,e}.nii.gz"), Succeeds());
  const auto submit = [&](const std::string& options) {
    return run("PATH=bin:$PATH '" MIXEL_CLI_TESTS_FOLDER
               "/../../tools/slurm/submit' 2 -- in -o out --atlas none "
               "--device reference --iterations 2 --no-report " +
               options);
  };
  const auto threads_of = [&](const std::string& scan) {
    return json("out/" + scan + "_stats.json").at("options").at("threads");
  };

  EXPECT_THAT(submit("--dry-run --threads 3").out, HasSubstr("5 scans to do"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
  ASSERT_THAT(submit("--threads 3 --shard 0/2"), Succeeds());
  EXPECT_EQ(run("cd out; echo *_stats.json").out, "a_stats.json c_stats.json e_stats.json\n");
  EXPECT_EQ(threads_of("c"), 3);
  ASSERT_THAT(submit("--shard=1/2"), Succeeds());
  EXPECT_EQ(threads_of("d"), 2);
  EXPECT_EQ(submit("--merge --threads=1").out, "Merge: job 7\n");
  EXPECT_THAT(text("jobs.log"), HasSubstr("5 scans: 5 done"));
}

}  // namespace
}  // namespace mixel::cli
