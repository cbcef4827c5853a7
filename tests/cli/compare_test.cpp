#include <nlohmann/json.hpp>

#include "measure/compare/task.hpp"
#include "mixel/io/subject.hpp"
#include "shell.hpp"

namespace mixel::cli {
namespace {

using testing::HasSubstr;

using CompareCommand = Shell;

TEST_F(CompareCommand, MeasuresEachDeviceAndRecordsOneThatFails) {
  const Outcome outcome =
      run("with_faults broken_gpu mixel compare t1.nii.gz -o out --atlas none --repeats 1 --memory-mb 4 "
          "--iterations 3 "
          "--tolerance 0");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, HasSubstr("warning: Broken GPU failed"));
  const nlohmann::json measured = json("out/compare.json").at("runs").at(0);
  EXPECT_NE(measured.at("devices").at(0).at("failure"), "");
  const nlohmann::json& entry = measured.at("devices").at(1);
  EXPECT_THAT(outcome.out, HasSubstr(entry.at("device").at("driver").get<std::string>()));
  for (const char* figure :
       {"/timing_ms/kernels", "/timing_ms/solve", "/launch_latency_us", "/chunks/max_ms", "/share_of_roof"}) {
    EXPECT_GT(entry.at(nlohmann::json::json_pointer(figure)), 0) << figure;
  }
  const double reference_ms = measured.at("reference").at("timing_ms").at("solve");
  EXPECT_DOUBLE_EQ(entry.at("speed_up"), reference_ms / entry.at("timing_ms").at("solve").get<double>());
  EXPECT_EQ(entry.at("timing_ms").at("repeats"), nlohmann::json::array({entry.at("timing_ms").at("solve")}));
  EXPECT_EQ(entry.at("iterations"), 3);
  EXPECT_EQ(entry.at("agreement").at("voxels"), truth.size() - std::ranges::count(truth, 0));
  EXPECT_EQ(entry.at("agreement").at("close"), true);

  ASSERT_THAT(run("mixel compare --merge out -o again"), Succeeds());
  EXPECT_EQ(text("again/compare.json"), text("out/compare.json"));
  EXPECT_EQ(text("again/compare.html"), text("out/compare.html"));
}

TEST_F(CompareCommand, RefusesWhatItCannotMeasureAndWritesNothing) {
  EXPECT_THAT(run("mixel compare -o out"), FailsWith(2, "ch2bet.nii.gz"));
  EXPECT_THAT(run("mixel compare t1.nii.gz -o out --device reference"), FailsWith(2, "OpenCL device"));
  EXPECT_THAT(run("mixel compare t1.nii.gz -o out --repeats 0"), FailsWith(2, "--repeats"));
  EXPECT_THAT(run("mixel compare --merge a -o out --classes 4"), FailsWith(2, "--classes"));
  EXPECT_THAT(run("with_faults no_platform mixel compare t1.nii.gz -o out"), FailsWith(3, "pocl-opencl-icd"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

class MergeCommand : public Shell {
 protected:
  /// Merges the committed sample with a copy in which these values are replaced.
  Outcome merge_with(const std::map<std::string, nlohmann::json>& edits) const {
    nlohmann::json other = json(sample);
    for (const auto& [place, value] : edits) other[nlohmann::json::json_pointer(place)] = value;
    return run("cat >other.json <<'END'\n" + other.dump() + "\nEND\nmixel compare --merge '" + sample +
               "' other.json -o out");
  }

  const std::string sample = MIXEL_CLI_TESTS_FOLDER "/compare_format_1.json";
};

TEST_F(MergeCommand, Format1KeepsOpeningAndARunCountsOnce) {
  ASSERT_THAT(merge_with({}), Succeeds());
  EXPECT_EQ(json("out/compare.json"), json(sample));
}

TEST_F(MergeCommand, JoinsMachinesAndWarnsOfADeviceThatDisagrees) {
  const Outcome outcome = merge_with({{"/runs/0/machine", "lab"},
                                      {"/runs/0/devices/0/agreement/labels_differing", 2},
                                      {"/runs/0/devices/0/agreement/changes", {{5, 1}, {9, 2}}},
                                      {"/runs/0/devices/0/agreement/mean_fraction_difference", 0.01}});
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("(office)"), HasSubstr("(lab)")));
  EXPECT_THAT(outcome.err, HasSubstr("(lab) differs from the reference"));
  EXPECT_EQ(json("out/compare.json").at("runs").size(), 2);
  EXPECT_EQ(json("out/compare.json").at("between_devices").at(0).at("labels_differing"), 2);
}

TEST_F(MergeCommand, ShowsTheSpreadOfRepeatsAndWarnsOfAWideOne) {
  const Outcome steady = merge_with({{"/runs/0/devices/0/timing_ms/repeats", {100, 105, 110}}});
  EXPECT_THAT(steady.out, HasSubstr("100 to 110"));
  EXPECT_THAT(steady.err, testing::Not(HasSubstr("busy")));
  ASSERT_THAT(run("rm -r out"), Succeeds());
  EXPECT_THAT(merge_with({{"/runs/0/devices/0/timing_ms/repeats", {100, 400, 700}}}).err,
              HasSubstr("from 100 to 700 ms, so the machine was probably busy"));
  EXPECT_THAT(text("out/compare.html"), HasSubstr("probably busy"));
}

TEST_F(MergeCommand, TakesTheShippedRunBesideOneOfTheSampleWithDefaultOptions) {
  const std::string top = MIXEL_CLI_TESTS_FOLDER "/../../";
  const io::Settings settings{.files = {.images = {top + "volumes/ch2bet.nii.gz"}}};
  const compare::Task task =
      compare::describe_task({}, io::load_subject(settings.files, 0, {}).input(), settings);
  const nlohmann::json shipped = json(top + "docs/compare-h100.json");
  EXPECT_EQ(shipped.at("input").at("content_hash"), task.content_hash);
  EXPECT_EQ(shipped.at("options"), nlohmann::json(std::map(task.options.begin(), task.options.end())));
  EXPECT_THAT(run("mixel compare --merge '" + top + "docs/compare-h100.json' -o out"), Succeeds());
}

TEST_F(MergeCommand, RefusesOtherInputsOtherOptionsAndDamage) {
  EXPECT_THAT(merge_with({{"/input/content_hash", "0"}}), FailsWith(2, "their inputs differ"));
  EXPECT_THAT(merge_with({{"/options/classes", "4"}}), FailsWith(2, "--classes 3 and 4"));
  EXPECT_THAT(merge_with({{"/options/chunk-ms", "0"}}), FailsWith(2, "--chunk-ms 4 and 0"));
  EXPECT_THAT(merge_with({{"/format", 2}}), FailsWith(2, "format 2"));
  EXPECT_THAT(merge_with({{"/runs", nlohmann::json::array()}}), FailsWith(2, "damaged"));
  EXPECT_THAT(merge_with({{"/runs/0/devices/0/timing_ms/solve", 0}}), FailsWith(2, "damaged"));
  EXPECT_THAT(merge_with({{"/runs/0/reference", "text"}}), FailsWith(2, "damaged"));
  EXPECT_THAT(run("mixel compare --merge t1.nii.gz -o out"), FailsWith(2, "damaged"));
  EXPECT_THAT(run("mixel compare --merge absent -o out"), FailsWith(2, "cannot be opened"));
  EXPECT_THAT(run("printf '%0999d' 0 | tr 0 [ >deep.json; mixel compare --merge deep.json -o out"),
              FailsWith(2, "levels deep"));
  EXPECT_THAT(run("truncate -s 3G huge.json; mixel compare --merge huge.json -o out"),
              FailsWith(2, "larger than 64 MiB"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

TEST_F(MergeCommand, NamesStayText) {
  std::map<std::string, nlohmann::json> edits;
  for (const char* place :
       {"machine", "version", "reference/device/name", "devices/0/device/name", "devices/0/device/driver",
        "devices/0/variant", "devices/0/roofline/kernels/0/name"}) {
    edits[std::string("/runs/0/") + place] = "<script>\x1b[2J";
  }
  const Outcome outcome = merge_with(edits);
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(text("out/compare.html"), HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(text("out/compare.html"), testing::Not(HasSubstr("<script")));
  EXPECT_THAT(outcome.out + outcome.err, testing::Not(HasSubstr("\x1b")));
}

using TuneCommand = Shell;

TEST_F(TuneCommand, NeedsAWorkingOpenClDevice) {
  EXPECT_THAT(run("mixel tune --device reference"), FailsWith(2, "no kernels to tune"));
  EXPECT_THAT(run("with_faults no_platform mixel tune"), FailsWith(3, "pocl-opencl-icd"));
}

}  // namespace
}  // namespace mixel::cli
