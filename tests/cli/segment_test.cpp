#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace mixel::cli {
namespace {

using Segment = Shell;
using testing::HasSubstr;

const std::string on_reference = "mixel segment --device reference --atlas none -o out/s ";

TEST_F(Segment, WritesTheDefaultOutputs) {
  const Outcome outcome = run(on_reference + "t1.nii.gz");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, HasSubstr("\nGM "));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\r")));
  EXPECT_THAT(files_in("out"),
              testing::UnorderedElementsAre("s_dseg.nii.gz", "s_dseg.tsv", "s_label-CSF_probseg.nii.gz",
                                            "s_label-GM_probseg.nii.gz", "s_label-WM_probseg.nii.gz",
                                            "s_stats.json", "s_report.html"));
  ASSERT_THAT(run("mixel score out/s_dseg.nii.gz truth.nii.gz --json >score.json"), Succeeds());
  EXPECT_GT(json("score.json").at("mean_dice"), 0.98);

  const nlohmann::json stats = json("out/s_stats.json");
  for (const std::string tissue : {"CSF", "GM", "WM"}) {
    double voxels = 0;
    for (const float share : load("out/s_label-" + tissue + "_probseg.nii.gz")) voxels += share;
    EXPECT_NEAR(stats.at("volumes_ml").at(tissue), voxels * grid.voxel_ml(), 0.05);
  }
  for (const char* key :
       {"/format",          "/version",        "/options",         "/device/name",    "/device/vendor",
        "/device/driver",   "/classes/2/name", "/classes/2/mean",  "/classes/2/sd",   "/iterations",
        "/converged",       "/warnings",       "/timing_ms/total", "/timing_ms/read", "/timing_ms/solve",
        "/timing_ms/write", "/chunks/count",   "/chunks/p99_ms",   "/chunks/max_ms",  "/device_memory_mb"}) {
    EXPECT_TRUE(stats.contains(nlohmann::json::json_pointer(key))) << key;
  }
}

TEST_F(Segment, SavesEveryMapOfTwoChannelsInAGivenMask) {
  std::vector<float> t2(t1.size());
  std::vector<std::uint8_t> mask(t1.size());
  for (std::size_t i = 0; i < t1.size(); ++i) {
    t2[i] = 200.0F - 50 * truth[i] + i * 7919 % 11;
    mask[i] = truth[i] != 0 && i < t1.size() * 2 / 3 ? 1 : 0;
  }
  save("t2.nii", t2);
  save("mask.nii", mask);
  ASSERT_THAT(run(on_reference + "t2.nii t1.nii.gz --contrast t2 --mask mask.nii --no-report "
                                 "--save bias,corrected --save posteriors,mask"),
              Succeeds());
  EXPECT_EQ(files_in("out").size(), 14);
  EXPECT_EQ(load("out/s_desc-brain_mask.nii.gz"), load("mask.nii"));
  const std::size_t centre = 14 + 28 * (14 + 30 * 12);
  EXPECT_EQ(load("out/s_dseg.nii.gz")[centre], 3);
  EXPECT_GT(load("out/s_label-WM_desc-posterior_probseg.nii.gz")[centre], 0.9);
  for (const auto& [suffix, input] : {std::pair{"T2w.nii.gz", t2[centre]}, {"ch2.nii.gz", t1[centre]}}) {
    EXPECT_NEAR(load(std::string("out/s_desc-preproc_") + suffix)[centre] *
                    load(std::string("out/s_desc-biasfield_") + suffix)[centre],
                input, 0.01);
  }
}

TEST_F(Segment, PassesItsOptionsOnAndWarnsEvenWhenQuiet) {
  std::vector<float> inner(t1.size());
  std::vector<float> outer(t1.size());
  for (std::size_t i = 0; i < t1.size(); ++i) (truth[i] == 3 ? inner : outer)[i] = 1;
  save("inner.nii", inner);
  save("outer.nii", outer);
  const Outcome outcome =
      run("MIXEL_DEVICE=reference mixel segment t1.nii.gz -o out/s --quiet --mask nonzero --classes 2 "
          "--priors outer.nii "
          "--priors inner.nii --prior-weight 0.5 --smoothing=0.25 --neighbours 18 --iterations 2 --tolerance "
          "0 --no-bias "
          "--chunk-ms 0.5 --memory-mb 100 --threads 1");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_EQ(outcome.out, "");
  const nlohmann::json stats = json("out/s_stats.json");
  EXPECT_EQ(stats.at("options"), nlohmann::json::parse(R"({"mask": "nonzero", "classes": 2, "contrast": "t1",
      "priors": ["outer.nii", "inner.nii"], "prior_weight": 0.5, "smoothing": 0.25, "neighbours": 18, "iterations": 2,
      "tolerance": 0, "bias": false, "save": [], "device": "reference", "chunk_ms": 0.5, "memory_mb": 100, "threads": 1,
      "atlas": "none", "align": "none", "lesions": "none", "label_order": "fast"})"));
  EXPECT_EQ(stats.at("converged"), false);
  EXPECT_THAT(outcome.err, HasSubstr("mixel: warning: " + stats.at("warnings").at(0).get<std::string>()));
  EXPECT_THAT(files_in("out"), testing::Contains("s_label-2_probseg.nii.gz"));
}

TEST_F(Segment, TakesAnyFileNameAndKeepsFoldersOutOfTheOutputs) {
  save("Doe^Jane/<b>caf\xe9 \"1\".nii", t1);
  ASSERT_THAT(run(on_reference + "Doe*/*.nii"), Succeeds());
  EXPECT_EQ(json("out/s_stats.json").at("images").at(0), "<b>caf\uFFFD \"1\".nii");
  EXPECT_THAT(text("out/s_report.html"), HasSubstr("&#60;b&#62;caf"));
  EXPECT_THAT(text("out/s_report.html") + text("out/s_stats.json"), testing::Not(HasSubstr("Doe^Jane")));
}

TEST_F(Segment, RefusesExistingOutputsBeforeReadingUnlessForced) {
  EXPECT_THAT(run("mkdir out; echo earlier >out/s_stats.json;" + on_reference + "absent.nii"),
              FailsWith(2, "--force"));
  EXPECT_THAT(run(on_reference + "absent.nii --force"), FailsWith(2, "absent.nii"));
  EXPECT_THAT(files_in("out"), testing::ElementsAre("s_stats.json"));
  EXPECT_EQ(text("out/s_stats.json"), "earlier\n");
  ASSERT_THAT(run(on_reference + "t1.nii.gz --force"), Succeeds());
  EXPECT_EQ(json("out/s_stats.json").at("format"), 1);
}

TEST_F(Segment, RefusesBadInputAndLeavesNothing) {
  save("blank.nii", std::vector<std::uint8_t>(t1.size()));
  save("small.nii", ImageView(truth.data(), {{4, 4, 4}}));
  // Without its qform and sform, it could lie anywhere.
  ASSERT_THAT(run("head -c 4 /dev/zero | dd of=small.nii bs=1 seek=252 conv=notrunc"), Succeeds());
  EXPECT_THAT(run("head -c 2000 t1.nii.gz >cut.nii.gz;" + on_reference + "cut.nii.gz"),
              FailsWith(2, "cut.nii.gz"));
  EXPECT_THAT(run(on_reference + "t1.nii.gz --mask blank.nii"), FailsWith(2, "mask"));
  EXPECT_THAT(run(on_reference + "t1.nii.gz --mask small.nii"), FailsWith(2, "4x4x4"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

TEST_F(Segment, OrdersLabelsAsBidsOnRequestAndDropsASuffixOfThePrefix) {
  ASSERT_THAT(run(on_reference + "t1.nii.gz"), Succeeds());
  const Outcome outcome =
      run("mixel segment t1.nii.gz --device reference --atlas none -o out/b.nii.gz --label-order bids");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, HasSubstr("the outputs are out/b_*"));
  std::vector<float> expected = load("out/s_dseg.nii.gz");
  for (float& label : expected) label = std::array<float, 4>{0, 3, 1, 2}.at(static_cast<std::size_t>(label));
  EXPECT_EQ(load("out/b_dseg.nii.gz"), expected);
  EXPECT_EQ(load("out/b_label-GM_probseg.nii.gz"), load("out/s_label-GM_probseg.nii.gz"));
}

TEST_F(Segment, LeavesNoEarlierStructuresWhereTheAtlasDoesNotFit) {
  ASSERT_THAT(run("mkdir -p out; cp truth.nii.gz out/s_desc-aseg_dseg.nii.gz"), Succeeds());
  // No atlas fits a ball.
  const Outcome outcome = run("mixel segment t1.nii.gz -o out/s --force --save mni");
  ASSERT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.err, HasSubstr("wrote nothing"));
  EXPECT_EQ(files_in("out").size(), 7);
  EXPECT_EQ(json("out/s_stats.json").at("atlas"), nullptr);
}

TEST_F(Segment, WithoutAnAtlasAlignsChannelsOnOneGridOnlyOnRequest) {
  for (const auto& [words, align] : {std::pair{"", "none"}, {"--align auto", "auto"}}) {
    std::vector<float> t2(t1.size());
    for (std::size_t i = 0; i < t1.size(); ++i)
      t2[i] = truth[i] == 0 ? 0 : 200.0F - 50 * truth[i] + i * 7919 % 11;
    save(std::string(align) + ".nii", t2);
    ASSERT_THAT(run(on_reference + "t1.nii.gz " + align + ".nii --force --no-report " + words), Succeeds());
    EXPECT_EQ(json("out/s_stats.json").at("options").at("align"), align);
  }
}

TEST_F(Segment, ReportsOutputsThatCannotBeWritten) {
  EXPECT_THAT(run("mixel segment absent.nii -o t1.nii.gz/s"), FailsWith(4, "t1.nii.gz"));
  EXPECT_THAT(run("ulimit -f 8;" + on_reference + "t1.nii.gz"), FailsWith(4, "out/s_"));
  EXPECT_THAT(files_in("out"), testing::IsEmpty());
}

TEST_F(Segment, ShowsProgressOnATerminal) {
  const Outcome outcome = run("script --quiet --return --command '" + on_reference + "t1.nii.gz' /dev/null");
  EXPECT_THAT(outcome, Succeeds());
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\\[#+\\.+\\] [0-9]+% .*round 1"));
}

}  // namespace
}  // namespace mixel::cli
