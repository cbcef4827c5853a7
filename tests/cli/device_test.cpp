#include <nlohmann/json.hpp>
#include <set>

#include "shell.hpp"

namespace mixel::cli {
namespace {

using OnDevice = Shell;
using testing::HasSubstr;

const std::string on_device = "mixel segment t1.nii.gz --atlas none -o out/s ";

TEST_F(OnDevice, SegmentsWithATraceAndATableOfKernels) {
  const Outcome outcome = run(on_device + "--verbose --trace trace.json");
  ASSERT_THAT(outcome, Succeeds());
  ASSERT_THAT(run("mixel score out/s_dseg.nii.gz truth.nii.gz --json >score.json"), Succeeds());
  EXPECT_GT(json("score.json").at("mean_dice"), 0.98);

  EXPECT_THAT(outcome.out, HasSubstr("GFLOP/s"));
  std::set<std::string> categories;
  std::size_t operations = 0;
  const nlohmann::json trace = json("trace.json");
  for (const auto& event : trace.at("traceEvents")) {
    const std::string category = event.value("cat", "");
    categories.insert(category);
    if (category != "kernel" && category != "transfer") continue;
    EXPECT_THAT(outcome.out, HasSubstr('\n' + event.at("name").get<std::string>() + ' '));
    ++operations;
  }
  EXPECT_THAT(categories, testing::IsSupersetOf({"host", "kernel", "transfer", "idle"}));
  EXPECT_EQ(json("out/s_stats.json").at("chunks").at("count"), operations);
}

TEST_F(OnDevice, ListsEachDeviceWithItsVerdict) {
  ASSERT_THAT(run("with_faults broken_gpu mixel devices --json >devices.json"), Succeeds());
  const nlohmann::json devices = json("devices.json").at("devices");
  EXPECT_EQ(devices.at(0).at("usable"), false);
  EXPECT_NE(devices.at(0).at("reason"), "");
  EXPECT_EQ(devices.at(1).at("usable"), true);
  EXPECT_THAT(run("mixel devices").out, HasSubstr("0  " + devices.at(1).at("name").get<std::string>()));
}

TEST_F(OnDevice, NoPlatformIsADeviceFailureWithARemedy) {
  const std::string without = "mkdir -p none; OCL_ICD_VENDORS=$PWD/none OCL_ICD_FILENAMES= ";
  EXPECT_THAT(run(without + "mixel devices"), FailsWith(3, "pocl-opencl-icd"));
  EXPECT_THAT(run(without + on_device), FailsWith(3, "pocl-opencl-icd"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
  EXPECT_THAT(run(without + on_device + "--device reference"), Succeeds());
}

TEST_F(OnDevice, AnUnknownDeviceIsBadUsage) {
  EXPECT_THAT(run(on_device + "--device 'no such card'"), FailsWith(2, "no such card"));
}

TEST_F(OnDevice, AFailingDeviceGivesStatus3AndNoFiles) {
  for (const std::string fault : {"failed_build", "refuse_after=3", "lost_after=30", "lost_waiting=30"}) {
    EXPECT_THAT(run("with_faults " + fault + " mixel segment t1.nii.gz --atlas none -o out/s"),
                FailsWith(3, "mixel: error: "))
        << fault;
    EXPECT_THAT(files_in("out"), testing::IsEmpty());
  }
}

TEST_F(OnDevice, BrokenPlatformsAndDevicesArePassedOverWithAWarningEvenWhenQuiet) {
  for (const auto& [fault, name] :
       {std::pair{"broken_platform", "Broken Platform"}, {"broken_gpu", "Broken GPU"}}) {
    const Outcome outcome = run(std::string("with_faults ") + fault +
                                " mixel segment t1.nii.gz --atlas none -o out/s --force --quiet");
    EXPECT_THAT(outcome, Succeeds());
    EXPECT_THAT(outcome.err, testing::ContainsRegex(std::string("^mixel: warning: .*") + name));
  }
}

TEST_F(OnDevice, ASignalInMidRunGivesStatus130AndNoFiles) {
  // The progress bar tells when the rounds have begun. script passes the status on.
  const std::string interrupt = R"sh(
    rm -f screen
    script --quiet --return --flush /dev/null >screen --command \
      'echo $$ >pid; exec mixel segment t1.nii.gz --atlas none -o out/s --tolerance 0 --iterations 10000000' &
    until grep -qs round screen || ! kill -0 $!; do sleep 0.01; done
    kill -$signal $(cat pid)
    wait $!)sh";
  for (const char* signal : {"signal=INT", "signal=TERM"}) {
    EXPECT_EQ(run(signal + interrupt).status, 130);
    EXPECT_THAT(text("screen"), HasSubstr("interrupted"));
    EXPECT_THAT(files_in("out"), testing::IsEmpty());
  }
}

TEST_F(OnDevice, NeitherBadInputNorASignalWaitsForTheFirstCompile) {
  save("blank.nii", std::vector<std::uint8_t>(t1.size()));
  // A loader that reads its list of drivers from a pipe never finishes opening a device.
  const std::string stuck =
      "mkdir -p stuck; mkfifo stuck/a.icd 2>/dev/null; export OCL_ICD_VENDORS=$PWD/stuck/a.icd\n";
  EXPECT_THAT(run(stuck + on_device + "--mask blank.nii"), FailsWith(2, "mask"));
  EXPECT_THAT(run(stuck + on_device + "& until [[ -d out ]]; do sleep 0.01; done; kill -INT $!; wait $!"),
              FailsWith(130, "interrupted"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

}  // namespace
}  // namespace mixel::cli
