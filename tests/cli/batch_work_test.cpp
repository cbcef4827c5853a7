#include <nlohmann/json.hpp>
#include <set>

#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using BatchWork = Batch;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(BatchWork, TakesUpAfterAKillWhereItStopped) {
  // The last scan is long, so that the run cannot end before the signal comes.
  std::vector<float> tall;
  for (int i = 0; i < 100; ++i) tall.insert(tall.end(), t1.begin(), t1.end());
  save("tall.nii", ImageView(tall.data(), Grid{{28, 30, 2600}, {4, 4, 4}}));
  ASSERT_THAT(run("scans in/{a,b,c,d}.nii.gz; batch in -o whole"), Succeeds());
  const std::string interrupt = R"sh(
    rm -rf out log; cp tall.nii in/z.nii
    mixel batch in --atlas none -o out --jobs 1 --device reference --iterations 8 --tolerance 0.1 2>log &
    until grep -qs '2 of 5' log || ! kill -0 $!; do sleep 0.002; done
    kill -$signal $!; wait $!)sh";
  for (const auto& [signal, status] : {std::pair{"signal=KILL", 137}, {"signal=TERM", 130}}) {
    ASSERT_EQ(run(signal + interrupt).status, status);
    const std::string statistics = text("out/b_stats.json");
    EXPECT_THAT(run("rm in/z.nii; batch in -o out"), Succeeds());
    EXPECT_EQ(text("out/b_stats.json"), statistics) << "done again";
    EXPECT_THAT(compare_folders("out", "whole"), Succeeds());
  }
}

TEST_F(BatchWork, DoesAgainOnlyWhatIsMissingOrOutOfDate) {
  ASSERT_THAT(run("scans in/{a,b,c}.nii.gz; batch in -o out"), Succeeds());
  for (const auto& [script, count] : {std::pair{"batch in -o out --jobs 1 --no-report", 0},
                                      {"rm out/a_dseg.nii.gz; batch in -o out", 1},
                                      {"truncate -s 9 out/a_label-GM_probseg.nii.gz; batch in -o out", 1},
                                      {"touch in/b.nii.gz; batch in -o out", 1},
                                      {"truncate -s 0 out/.mixel-batch/scans/*; batch in -o out", 3},
                                      {"batch in -o out --force", 3},
                                      {"batch in -o out --save mask", 3},
                                      {"batch in -o out --classes 2", 3},
                                      {"batch in -o out --classes 2", 0}}) {
    EXPECT_THAT(run(script), SucceedsWith(std::to_string(3 - count) + " up to date")) << script;
  }
  EXPECT_THAT(run("touch in/a.nii.gz; batch in -o out --classes 2"),
              SucceedsWith("Replacing the results of 1 scan"));
  // Nothing of the earlier options is left.
  ASSERT_THAT(run("batch in -o fresh --classes 2"), Succeeds());
  EXPECT_THAT(compare_folders("out", "fresh"), Succeeds());
}

TEST_F(BatchWork, EveryOptionThatChangesTheResultMakesAScanOutOfDate) {
  const std::string batch = "mixel batch in --atlas none -o out --device reference ";
  ASSERT_THAT(run("scans in/a.nii.gz; " + batch), Succeeds());
  EXPECT_THAT(run(batch + "--merge"), Succeeds());
  for (const char* option :
       {"--classes 4", "--contrast t2", "--smoothing 0", "--neighbours 18", "--iterations 7",
        "--tolerance 0.01", "--no-bias", "--mask nonzero", "--mask truth.nii.gz", "--priors=truth.nii.gz{,,}",
        "--lesions truth.nii.gz", "--label-order bids"}) {
    EXPECT_THAT(run(batch + "--merge " + option), FailsWith(1, "1 of 1 scan pending")) << option;
  }
  EXPECT_THAT(run("mixel batch in -o out --merge"), FailsWith(1, "1 of 1 scan pending"));
}

TEST_F(BatchWork, ReplacesOtherFilesOnlyWhenForced) {
  EXPECT_THAT(run("scans in/{a,b}.nii.gz; mkdir out; echo mine >out/a_dseg.tsv; batch in -o out"),
              FailsWith(1, "--force"));
  EXPECT_EQ(text("out/a_dseg.tsv"), "mine\n");
  EXPECT_THAT(column("status"), ElementsAre("failed", "done"));
  EXPECT_THAT(run("batch in -o out --force"), Succeeds());
  EXPECT_THAT(run("mkdir site; echo mine >site/index.html; batch in -o site"), FailsWith(2, "--force"));
}

TEST_F(BatchWork, AFullDiskLeavesTheScansPending) {
  EXPECT_THAT(run("scans in/{a,b,c,d,e}.nii.gz; ulimit -f 12; batch in -o out --jobs 1"),
              FailsWith(4, "5 scans pending"));
  EXPECT_THAT(column("status"), Each("pending"));
  EXPECT_THAT(run("batch in -o out"), Succeeds());
}

TEST_F(BatchWork, ShardsAndTheirMergeEqualOneRun) {
  ASSERT_EQ(run("scans in/{a,b,c,d}.nii.gz; touch in/e.nii; batch in -o whole").status, 1);
  EXPECT_THAT(run("batch in -o out --shard 0/3"), Succeeds());
  EXPECT_THAT(run("batch in -o out --merge"), FailsWith(1, "3 of 5 scans pending"));
  EXPECT_THAT(column("status"), ElementsAre("done", "pending", "pending", "done", "pending"));
  EXPECT_THAT(run("batch in -o out --shard 2/3 & batch in -o out --shard 1/3; echo $?; wait $!").out,
              testing::ContainsRegex("(^|\n)1\n"));
  EXPECT_THAT(run("rm out/volumes.tsv; batch in -o out --merge"), FailsWith(1, "1 of 5 scans failed"));
  EXPECT_THAT(compare_folders("out", "whole"), Succeeds());
}

TEST_F(BatchWork, AFormat1RecordKeepsOpening) {
  const std::string record = "out/.mixel-batch/scans/330284772e652b05.json";
  const std::string sample = "'" MIXEL_CLI_TESTS_FOLDER "/batch_record_format_1.json' ";
  // An earlier run's record is out of date, but still tells which files are the batch's own.
  ASSERT_THAT(run("scans in/a.nii.gz out/a_{dseg,desc-brain_mask}.nii.gz; install -D " + sample + record +
                  "; batch in -o out --no-report"),
              Succeeds());
  EXPECT_THAT(files_in("out"), Not(Contains("a_desc-brain_mask.nii.gz")));

  EXPECT_THAT(run(R"(sed -i 's/"format": 1/"format": 99/' )" + record + "; batch in -o out"),
              FailsWith(2, "newer mixel"));
}

TEST_F(BatchWork, AFolderOfTheFirstReleaseMergesWithItsFiguresAndVersion) {
  save("in/a.nii", t1);
  save("mask.nii", truth);
  nlohmann::json record = nlohmann::json::parse(text(MIXEL_CLI_TESTS_FOLDER "/batch_record_format_1.json"));
  for (const auto& file : record.at("files").items())
    save_text("out/a" + file.key(), std::string(file.value().get<std::size_t>(), ' '));
  // The stamps are those that it gave these inputs.
  for (const auto& [options, stamp] :
       {std::pair{"", "d8f95d93902e1a56"},
        {"--contrast t2 --smoothing 0.25 --no-bias --mask mask.nii", "311fff9a31464c48"}}) {
    record["stamp"] = stamp;
    save_text("out/.mixel-batch/scans/330284772e652b05.json", record.dump());
    ASSERT_THAT(run("touch -d @1700000000 in/a.nii mask.nii; mixel batch in -o out --merge --no-report "
                    "--atlas none " +
                    std::string(options)),
                Succeeds());
    EXPECT_THAT(column("GM_ml"), ElementsAre("1037.905"));
    EXPECT_THAT(column("contrast_to_noise"), ElementsAre("2.36"));
    EXPECT_THAT(column("warnings"), ElementsAre(HasSubstr("converge")));
    EXPECT_THAT(column("version"), ElementsAre("0.1.0"));
  }

  const std::string options =
      " --no-report --atlas none --contrast t2 --smoothing 0.25 --no-bias --mask mask.nii";
  EXPECT_THAT(run("mkdir more; cp -p in/a.nii more/b.nii; mixel batch more -o new" + options +
                  "; cp -p more/b.nii in; cp new/b_* out; cp new/.mixel-batch/scans/* out/.mixel-batch/scans"
                  "; mixel batch in -o out --merge" +
                  options),
              SucceedsWith("mixes the results of mixel 0.1.0 and "));
  EXPECT_THAT(text("out/index.html"), HasSubstr("cannot be compared"));
}

TEST_F(BatchWork, AnotherContrastIsRefusedAndAnotherVersionIsNamed) {
  ASSERT_THAT(run("scans in/sub-1/anat/sub-1_T{1,2}w.nii.gz; batch in -o out"), Succeeds());
  const std::string table = text("out/volumes.tsv");
  EXPECT_THAT(run("batch in -o out --contrast t2"), FailsWith(2, "--force"));
  EXPECT_EQ(text("out/volumes.tsv"), table);
  EXPECT_THAT(run("batch in -o out --contrast t2 --force"), Succeeds());
  EXPECT_THAT(run("batch in -o out"), FailsWith(2, "contrast t2"));
  EXPECT_THAT(
      run(R"(sed -i 's/"version": ".*"/"version": "0.0.9"/' out/.mixel-batch/scans/*; batch in -o out --contrast t2)"),
      SucceedsWith("Replacing the results of 1 scan, made by mixel 0.0.9"));
}

TEST_F(BatchWork, TheTableNeverVouchesForReplacedFilesAndOtherOptionsWait) {
  std::vector<float> tall;
  for (int i = 0; i < 100; ++i) tall.insert(tall.end(), t1.begin(), t1.end());
  save("tall.nii", ImageView(tall.data(), Grid{{28, 30, 2600}, {4, 4, 4}}));
  const std::string rerun = R"sh(
    rm -f log in/z.nii; scans in/{a,b}.nii.gz; batch in -o out -q; cp tall.nii in/z.nii
    mixel batch in --atlas none -o out --jobs 1 --device reference --iterations 8 --smoothing 2 2>log &
    until grep -qs '1 of 3' log || ! kill -0 $!; do sleep 0.002; done
    kill -STOP $!; batch in -o out; kill -$signal $!; kill -CONT $!; wait $!)sh";
  EXPECT_THAT(run("signal=KILL" + rerun), FailsWith(137, "Another batch is running"));
  EXPECT_THAT(column("status"), Each("pending"));
  EXPECT_THAT(run("signal=TERM" + rerun), FailsWith(130, "Another batch is running"));
  EXPECT_THAT(column("status"), ElementsAre("done", testing::_, "pending"));
  EXPECT_EQ(json("out/a_stats.json").at("smoothing"), 2);
  EXPECT_NEAR(std::stod(column("GM_ml").at(0)), json("out/a_stats.json").at("volumes_ml").at("GM"), 1e-3);
  EXPECT_THAT(run("batch in -o out --shard 0/3"), Succeeds());
  EXPECT_THAT(files_in("out"), Not(Contains("volumes.tsv")));
}

TEST_F(BatchWork, AScanThatTheAtlasCannotFitIsDoneWithoutItsFiles) {
  const std::string batch = "mixel batch in -o out --iterations 8 --tolerance 0.1 --save parcels,colours ";
  ASSERT_THAT(run("scans in/a.nii.gz out/a_desc-aseg_dseg.nii.gz; " + batch + "--force"), Succeeds());
  EXPECT_THAT(files_in("out"), Contains("a_dseg.lut"));
  EXPECT_THAT(files_in("out"), Each(Not(HasSubstr("aseg"))));
  EXPECT_THAT(column("status"), ElementsAre("done"));
  EXPECT_THAT(run(batch), SucceedsWith("1 up to date"));
  EXPECT_THAT(run("rm out/a_dseg.lut; " + batch), SucceedsWith("0 up to date"));
}

TEST_F(BatchWork, TheTableAndStrictFollowTheRecordedVerdict) {
  const std::string record = "out/.mixel-batch/scans/330284772e652b05.json";
  ASSERT_THAT(run("scans in/a.nii.gz; batch in -o out"), Succeeds());
  nlohmann::json edited = json(record);
  edited.update(nlohmann::json::parse(R"({"verdict": "fail", "reasons": ["It is <blurred>."], "icv_ml": 1500,
      "lesions_ml": 2.5, "lesion_count": 3, "structures_ml": [["Left-Hippocampus", 3.25], ["CSF", 200]]})"));
  ASSERT_THAT(run("echo '" + edited.dump() + "' >" + record + "; batch in -o out"), Succeeds());
  for (const auto& [heading, value] : {std::pair{"verdict", "fail"},
                                       {"reasons", "It is <blurred>."},
                                       {"icv_ml", "1500.000"},
                                       {"lesions_ml", "2.500"},
                                       {"lesion_count", "3"},
                                       {"Left-Hippocampus_ml", "3.250"},
                                       {"structure_CSF_ml", "200.000"}}) {
    EXPECT_THAT(column(heading), ElementsAre(value)) << heading;
  }
  EXPECT_NEAR(std::stod(column("parenchyma_ml").at(0)),
              std::stod(column("GM_ml").at(0)) + std::stod(column("WM_ml").at(0)), 0.002);
  EXPECT_THAT(text("out/index.html"), HasSubstr("It is &#60;blurred"));
  EXPECT_THAT(run("batch in -o out --strict"), FailsWith(5, "1 of 1 scan got the verdict 'fail'"));
  EXPECT_THAT(run("batch in -o out --strict --merge"), FailsWith(5, "verdict"));
}

TEST_F(BatchWork, UsesEveryNamedDevice) {
  ASSERT_THAT(run("scans in/{0..5}.nii.gz; batch in -o out --device cpu --jobs 2"), Succeeds());
  std::set<std::string> types;
  for (const std::string& scan : column("scan"))
    types.insert(json("out/" + scan + "_stats.json").at("device").at("type").get<std::string>());
  EXPECT_THAT(types, ElementsAre("cpu", "reference"));
}

TEST_F(BatchWork, JobsAndQueuesChangeNoResult) {
  for (int i = 0; i < 6; ++i) {
    for (std::size_t voxel = i; voxel < t1.size(); voxel += 7) t1[voxel] *= 1.05F;
    save("in/" + std::to_string(i) + ".nii.gz", t1);
  }
  ASSERT_THAT(run("mixel batch in --atlas none -o serial --jobs 1"), Succeeds());
  EXPECT_THAT(run("mixel batch in --atlas none -o out --jobs 5 --queues 3"), SucceedsWith("(3 queues)"));
  EXPECT_THAT(compare_folders("out", "serial"), Succeeds());
}

TEST_F(BatchWork, LeavesAGpuThatMayDriveADisplayItsPauses) {
  const std::string on_gpu =
      "with_faults display_gpu,memory_mb=2048 mixel batch in --atlas none -o out --force ";
  const Outcome outcome = run("scans in/{a,b}.nii.gz; " + on_gpu);
  EXPECT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, Not(HasSubstr("queues")));
  EXPECT_THAT(run(on_gpu + "--chunk-ms 0"), SucceedsWith("(2 queues)"));
}

TEST_F(BatchWork, GivesALargeGpuNoMoreThanFourQueues) {
  EXPECT_THAT(run("scans in/{a..f}.nii.gz; with_faults display_gpu,memory_mb=16384 "
                  "mixel batch in --atlas none -o out --jobs 6 --chunk-ms 0"),
              SucceedsWith("(4 queues)"));
}

TEST_F(BatchWork, ALostDeviceLeavesItsScansToAnotherOrToTheNextRun) {
  const std::string failing = "with_faults lost_after=30 mixel batch in --atlas none -o out --device cpu ";
  EXPECT_THAT(run("scans in/{a,b,c}.nii.gz; " + failing), FailsWith(3, "3 scans pending"));
  EXPECT_THAT(column("status"), Each("pending"));
  EXPECT_THAT(run(failing + "--device reference"), SucceedsWith("one queue fewer"));
  EXPECT_THAT(column("status"), Each("done"));
}

}  // namespace
}  // namespace mixel::cli
