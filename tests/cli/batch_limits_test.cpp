#include "batch_shell.hpp"

namespace mixel::cli {
namespace {

using BatchLimits = Batch;

const std::string one_subject = "scans in/sub-01/anat/sub-01_T1w.nii.gz; ";

TEST_F(BatchLimits, AHugeTextFileIsRefusedWithItsLimit) {
  for (const char* file : {"in/participants.tsv", "in/participants.json", "in/.bidsignore", "out/.bidsignore",
                           "out/dataset_description.json"}) {
    EXPECT_THAT(
        run("rm -rf in out; mkdir out; " + one_subject + "truncate -s 3G " + file + "; batch in -o out"),
        FailsWith(2, "MiB, which is the limit"))
        << file;
  }
  EXPECT_THAT(run("truncate -s 3G list; batch list -o other"), FailsWith(2, "larger than 64 MiB"));
  EXPECT_THAT(run("seq 250001 >list; batch list -o other"), FailsWith(2, "250000 lines"));
  save_text("list", std::string(250'001, '"'));
  EXPECT_THAT(run("batch list -o other"), FailsWith(2, "250000 bytes in a line"));
  save_text("list", "path" + std::string(100'000, ',') + "x\n");
  EXPECT_THAT(run("seq 200 >>list; batch list -o other"), FailsWith(2, "10000000 cells"));
}

TEST_F(BatchLimits, DeepOrHugeJsonCountsAsDamaged) {
  constexpr std::size_t depth = 300'000;
  save_text("deep", "{\"age\": {\"a\": " + std::string(depth, '[') + std::string(depth, ']') + "}}");
  const Outcome outcome = run(one_subject + R"sh(
    printf 'participant_id\tage\nsub-01\t3\n' >in/participants.tsv; cp deep in/participants.json; cp deep in/T1w.json
    truncate -s 3G in/sub-01/anat/sub-01_T1w.json; batch in -o out)sh");
  EXPECT_THAT(outcome, SucceedsWith("participants.json' is damaged"));
  EXPECT_THAT(column("warnings").at(0),
              testing::AllOf(testing::HasSubstr("'T1w.json' is damaged"),
                             testing::HasSubstr("'sub-01_T1w.json' is larger than")));
  for (const std::string spoil : {"cp deep", "truncate -s 3G"}) {
    EXPECT_THAT(run("for file in out/.mixel-batch/scans/* out/sub-01/anat/*_stats.json; do " + spoil +
                    " $file; done; cp deep out/dataset_description.json; batch in -o out"),
                SucceedsWith("1 scan to do"));
  }
}

}  // namespace
}  // namespace mixel::cli
