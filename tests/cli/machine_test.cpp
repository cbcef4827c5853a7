// What the machine does to a run: a hang-up, or a home folder that cannot be written.
#include "shell.hpp"

namespace mixel::cli {
namespace {

using OnMachine = Shell;

TEST_F(OnMachine, AReadOnlyHomeGetsATemporaryCache) {
  // Not even root can write below a file.
  const Outcome outcome =
      run("unset MIXEL_CACHE_DIR XDG_CACHE_HOME POCL_CACHE_DIR; mkdir tmp; touch home\n"
          "HOME=$PWD/home TMPDIR=$PWD/tmp mixel devices && ls tmp/mixel-cache-*/pocl >/dev/null");
  ASSERT_THAT(outcome, Succeeds());
}

TEST_F(OnMachine, AHangUpEndsARunCleanlyButNotUnderNohup) {
  const auto hang_up = [&](const std::string& launcher, const std::string& options) {
    return run(launcher + " mixel segment t1.nii.gz -o out/s --device reference --tolerance 0 " + options +
               " &\nwhile [[ ! -d out ]] && kill -0 $!; do sleep 0.01; done; kill -HUP $!; wait $!");
  };
  EXPECT_THAT(hang_up("env --default-signal=HUP", "--iterations 100000"), FailsWith(130, "interrupted"));
  EXPECT_THAT(files_in("."), testing::Not(testing::Contains("out")));
  EXPECT_THAT(hang_up("nohup", "--iterations 10"), Succeeds());
}

using FirstRun = Shell;

TEST_F(FirstRun, LeavesEveryProgramInTheCacheForTheNext) {
  const std::string segment = "MIXEL_CACHE_DIR=cache mixel segment t1.nii.gz --atlas none --no-report -o ";
  EXPECT_THAT(run(segment + "first").err, testing::HasSubstr("compiling kernels"));
  const std::vector<std::string> programs = files_in("cache/programs");
  EXPECT_THAT(programs, testing::Not(testing::IsEmpty()));
  const Outcome second = run(segment + "second");
  ASSERT_THAT(second, Succeeds());
  EXPECT_THAT(second.err, testing::Not(testing::HasSubstr("compiling kernels")));
  EXPECT_THAT(files_in("cache/programs"), testing::UnorderedElementsAreArray(programs));
  EXPECT_EQ(load("first_label-GM_probseg.nii.gz"), load("second_label-GM_probseg.nii.gz"));
}

TEST_F(FirstRun, TheHelperCompilesOnlyWhatTheRunNeedsAndEndsWithItsParent) {
  ASSERT_THAT(run("MIXEL_CACHE_DIR=alone mixel segment t1.nii.gz --device cpu --threads 1 -o out"),
              Succeeds());
  const std::string helper = " mixel --compile-helper";
  ASSERT_THAT(run("mkfifo input; exec 3<>input; echo '1 cpu' >&3; MIXEL_CACHE_DIR=helped" + helper + " <&3"),
              Succeeds());
  EXPECT_THAT(files_in("helped/programs"), testing::SizeIs(2));
  EXPECT_THAT(files_in("helped/programs"), testing::IsSubsetOf(files_in("alone/programs")));
  ASSERT_THAT(run("mkdir -p orphan/programs; echo '1 cpu' | MIXEL_CACHE_DIR=orphan" + helper), Succeeds());
  EXPECT_THAT(files_in("orphan/programs"), testing::IsEmpty());
}

}  // namespace
}  // namespace mixel::cli
