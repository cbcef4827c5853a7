#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace mixel::cli {
namespace {

using Score = Shell;

TEST_F(Score, GivesDiceAndVolumeDifferencePerLabel) {
  const Grid row{{8, 1, 1}, {10, 10, 10}};
  save("a.nii", ImageView(std::array<float, 8>{1, 1, 1, 2, 2, 0, 7, 0}.data(), row));
  save("b.nii", ImageView(std::array<std::int16_t, 8>{1, 1, 2, 2, 2, 2, 0, 0}.data(), row));
  save("mask.nii", ImageView(std::array<float, 8>{1, 1, 0, 1, 0.999, 0, 0, 1}.data(), row));
  EXPECT_EQ(run("mixel score a.nii b.nii").out,
            "label    Dice  volume ml  truth ml  difference %\n"
            "1      0.8000       3.00      2.00         50.00\n"
            "2      0.6667       2.00      4.00        -50.00\n"
            "7      0.0000       1.00      0.00             -\n"
            "mean   0.4889\n");
  const auto masked = nlohmann::json::parse(run("mixel score a.nii b.nii --mask mask.nii --json").out);
  EXPECT_EQ(masked.at("mean_dice"), 1);
  EXPECT_EQ(masked.at("labels").size(), 2);
}

TEST_F(Score, ScoresStructuresAndTissuesAgainstFreeSurfersCodes) {
  const Grid row{{10, 1, 1}};
  using Row = std::array<std::int16_t, 10>;
  save("experts.nii", ImageView(Row{2, 41, 10, 10, 49, 49, 16, 16, 4, 1002}.data(), row));
  save("aseg.nii", ImageView(Row{2, 41, 10, 10, 49, 41, 16, 16, 43, 3}.data(), row));
  save("dseg.nii", ImageView(Row{3, 3, 2, 2, 2, 3, 2, 1, 1, 2}.data(), row));
  const auto structures = nlohmann::json::parse(run("mixel score aseg.nii experts.nii --json").out);
  const double thalamus = (1 + 2.0 / 3) / 2;
  EXPECT_EQ(structures.at("structure_dice"),
            (nlohmann::json{{"Lateral-Ventricle", 0}, {"Thalamus", thalamus}, {"Brain-Stem", 1}}));
  EXPECT_DOUBLE_EQ(structures.at("mean_structure_dice"), (thalamus + 1) / 3);
  EXPECT_THAT(run("mixel score aseg.nii experts.nii").out, testing::ContainsRegex("\nThalamus +0.8333\n"));
  // The brain stem counts for no tissue.
  EXPECT_EQ(nlohmann::json::parse(run("mixel score dseg.nii experts.nii --json").out).at("tissue_dice"),
            (nlohmann::json{{"GM", 8.0 / 9}, {"WM", 0.8}}));
}

TEST_F(Score, RefusesWhatCannotBeCompared) {
  save("small.nii", ImageView(truth.data(), {{4, 4, 4}}));
  save("blank.nii", std::vector<std::uint8_t>(truth.size()));
  EXPECT_THAT(run("mixel score t1.nii.gz truth.nii.gz"), FailsWith(2, "not a label image"));
  EXPECT_THAT(run("mixel score truth.nii.gz small.nii"), FailsWith(2, "grid"));
  EXPECT_THAT(run("mixel score blank.nii blank.nii"), FailsWith(2, "Neither image"));
}

}  // namespace
}  // namespace mixel::cli
