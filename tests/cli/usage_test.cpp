#include "shell.hpp"

namespace mixel::cli {
namespace {

using Usage = Shell;
using testing::HasSubstr;

TEST_F(Usage, HelpAndVersionGoToStandardOutput) {
  const Outcome outcome = run("set -e; mixel --version; mixel --help; mixel segment -h");
  EXPECT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, testing::ContainsRegex("^mixel [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  for (const char* part : {"mixel devices", "mixel score", "--chunk-ms N", "Examples:"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Usage, HelpIsACommandToo) {
  EXPECT_THAT(run("mixel help").out, HasSubstr("mixel devices"));
  EXPECT_THAT(run("mixel help segment").out, HasSubstr("--chunk-ms N"));
}

TEST_F(Usage, MistakesAreNamedAndLeaveNothing) {
  EXPECT_THAT(run("mixel"), FailsWith(2, "Usage:"));
  EXPECT_THAT(run("mixel sgment"), FailsWith(2, "'sgment'"));
  EXPECT_THAT(run("mixel segment t1.nii.gz"), FailsWith(2, "--output"));
  EXPECT_THAT(run("mixel segment -o out/s"), FailsWith(2, "IMAGE"));
  EXPECT_THAT(run("mixel segment t1.nii.gz -o out/"), FailsWith(2, "out/sub-01"));
  for (const auto& [words, named] :
       {std::pair{"--class 3", "'--class'"},
        {"--classes 9", "classes"},
        {"--classes 3.5", "'3.5'"},
        {"--classes 3 --classes 4", "only once"},
        {"--smoothing -1", "moothing"},
        {"--threads -1", "--threads"},
        {"--chunk-ms nan", "--chunk-ms"},
        {"--contrast ct", "t1, t2, pd, flair"},
        {"--save bias,everything", "'everything'"},
        {"--mask ''", "--mask"},
        {"--mask --force", "--mask"},
        {"--priors t1.nii.gz", "3 classes"},
        {"--atlas none --save mni", "need an atlas"},
        {"--classes 4 --save parcels", "out of --save"},
        {"--lesions none --save filled", "--lesions FILE"},
        {"--atlas none --lesions auto", "--lesions auto"},
        {"--atlas no-such-folder", "no-such-folder"},
        {"--lesions absent.nii", "absent.nii"},
        {"--lesions truth.nii.gz --trace truth.nii.gz --force", "both an input and an output"},
        {"--align rigid", "auto, none"},
        {"--label-order bids --classes 2", "--label-order"},
        {"--series 1", "DICOM folder"},
        {"--trace t1.nii.gz --force", "both an input and an output"},
        {"--mask truth.nii.gz --trace truth.nii.gz --force", "both an input and an output"}}) {
    EXPECT_THAT(run(std::string("mixel segment t1.nii.gz -o out/s --device reference ") + words),
                FailsWith(2, named))
        << words;
  }
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

TEST_F(Usage, BashCompletesCommandsOptionsValuesAndFiles) {
  const Outcome outcome = run(R"(
    source <(mixel --completion)
    offer() { COMP_WORDS=(mixel "$@") COMP_CWORD=$#; _mixel mixel "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"; }
    offer seg; offer segment --no-r; offer segment --contrast t; offer segment --mask n; offer segment --mask tr; offer score t1)");
  EXPECT_EQ(outcome.out, "segment\n--no-report\nt1 t2\nnonzero\ntruth.nii.gz\nt1.nii.gz\n");
}

TEST_F(Usage, AFailedWriteToStandardOutputIsAFailure) {
  EXPECT_THAT(run("mixel --help >/dev/full"), FailsWith(4, "standard output"));
}

}  // namespace
}  // namespace mixel::cli
