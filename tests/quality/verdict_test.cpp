#include <random>

#include "quality/fixtures.hpp"
#include "stages/judge/causes.hpp"

namespace mixel::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const PipelineOptions no_atlas{.use_atlas = false};

void expect_flagged(const Input& input, const std::string& code, const PipelineOptions& options = {}) {
  const Quality quality = analysed(input, options).quality.value();
  EXPECT_NE(quality.verdict, Verdict::pass);
  EXPECT_THAT(codes_in(quality.reasons), Contains(code)) << ::testing::PrintToString(quality.measures);
}

TEST(Verdict, AGoodScanPassesWithOrWithoutTheAtlas) {
  for (const PipelineOptions& options : {PipelineOptions{}, no_atlas}) {
    const Quality quality = analysed(good_scan().view(), options).quality.value();
    EXPECT_EQ(quality.verdict, Verdict::pass);
    EXPECT_THAT(codes_in(quality.reasons), IsEmpty()) << ::testing::PrintToString(quality.measures);
    EXPECT_EQ(quality.measures.contains("asymmetry"), options.use_atlas);
  }
}

TEST(Verdict, LesionsAndWideVentriclesAreNoFault) {
  ScanOptions options = sharp_scan();
  options.lesions = {{{26, -12, 32}, 7}, {{-27, -45, 28}, 8}};
  options.reshape = [](const image::Vector& place) -> image::Vector {
    const image::Vector from_centre = place - image::Vector(0, -15, 18);
    return place - 0.3 * std::exp(-from_centre.squaredNorm() / (45 * 45)) * from_centre;
  };
  const Quality quality = analysed(make_scan(options).view()).quality.value();
  EXPECT_THAT(codes_in(quality.reasons), IsEmpty()) << ::testing::PrintToString(quality.measures);
}

TEST(Verdict, NamesWhatIsWrongWithTheIntensities) {
  expect_flagged(spoilt([](float value, const auto&) { return std::min(value, 92.0F); }).view(), "saturated",
                 no_atlas);
  expect_flagged(spoilt([](float value, const auto&) { return std::ceil(value / 20); }).view(),
                 "few_grey_levels", no_atlas);
  expect_flagged(spoilt([](float value, const auto& place) {
                   return value * (1 + 0.12 * std::sin(place.y() / 2));
                 }).view(),
                 "motion_or_stripes", no_atlas);
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 14);
  expect_flagged(spoilt([&](float value, const auto&) { return std::abs(value + noise(random)); }).view(),
                 "noisy", no_atlas);
}

TEST(Verdict, BlamesAMissingT1InsteadOfItsSigns) {
  const auto reasons = [](Contrast contrast, double noise) {
    ScanOptions options = sharp_scan();
    options.contrast = contrast;
    options.noise = noise;
    return reasons_of(analysed(make_scan(options).view()));
  };
  EXPECT_THAT(reasons(Contrast::flair, 0.12), ElementsAre("no_t1"));
  EXPECT_THAT(reasons(Contrast::t1, 0.22), ElementsAre("noisy"));
  EXPECT_THAT(reasons(Contrast::t2, 0.01), ::testing::Not(Contains("no_t1")));
}

TEST(Verdict, NamesImpossibleSizesAndThickSlices) {
  const auto stretched = [](const image::Vector& by) {
    const Grid& grid = good_scan().grid;
    return ImageView(good_scan().image.data(),
                     image::grid_of(grid.size, image::voxel_to_world(grid) * Eigen::Scaling(by)));
  };
  expect_flagged(stretched({0.5, 0.5, 0.5}), "brain_too_small", no_atlas);
  expect_flagged(stretched({1.3, 1.3, 1.3}), "brain_too_large", no_atlas);
  expect_flagged(stretched({0.7, 0.7, 2}), "thick_slices", no_atlas);
}

TEST(Verdict, NamesAShiftedMaskAndACutView) {
  const MadeUpScan& scan = good_scan();
  std::vector<std::uint8_t> mask = scan.tissues;
  std::shift_right(mask.begin(), mask.end(), 5);
  Input masked(scan.view());
  masked.mask = ImageView(mask.data(), scan.grid);
  expect_flagged(masked, "mask_cuts_brain", no_atlas);
  expect_flagged(masked, "mask_too_wide", no_atlas);

  Grid lower = scan.grid;
  lower.size[2] -= 14;
  expect_flagged(ImageView(scan.image.data(), lower), "brain_cut_off");
}

TEST(Verdict, NamesGhostsInTheAirUnlessTheyAreHarmless) {
  const MadeUpScan& head = good_head();
  const auto ghosted = [&](float share) {
    std::vector<float> voxels = head.image;
    const std::size_t shift = head.grid.size[0] * (head.grid.size[1] / 3);
    for (std::size_t i = shift; i < voxels.size(); ++i) voxels[i] += share * head.image[i - shift];
    return analysed(ImageView(voxels.data(), head.grid));
  };
  const Result faint = ghosted(0.15F);
  EXPECT_THAT(reasons_of(faint), IsEmpty());
  EXPECT_NEAR(faint.classes[1].volume_ml / analysed(head.view()).classes[1].volume_ml, 1, 0.05);
  EXPECT_THAT(reasons_of(ghosted(0.4F)), Contains("motion"));
}

TEST(Verdict, WarningsWeighOnIt) {
  expect_flagged(good_scan().view(), "not_converged", {.model = {.iterations = 1}, .use_atlas = false});
}

TEST(Verdict, BlurImprovesNoMeasureOfClarity) {
  const MadeUpScan& sharp = good_scan();
  MadeUpScan soft = sharp;
  for (const std::size_t stride :
       {std::size_t{1}, sharp.grid.size[0], sharp.grid.size[0] * sharp.grid.size[1]}) {
    const std::vector<float> before = soft.image;
    for (std::size_t i = stride; i + stride < before.size(); ++i) {
      if (before[i] != 0) soft.image[i] = (before[i - stride] + before[i] + before[i + stride]) / 3;
    }
  }
  const Quality before = analysed(sharp.view(), no_atlas).quality.value();
  const Quality after = analysed(soft.view(), no_atlas).quality.value();
  for (const char* name : {"ambiguity", "blur_mm", "ripple"})
    EXPECT_GE(after.measures.at(name), before.measures.at(name)) << name;
  EXPECT_THAT(codes_in(after.reasons), Contains("blurred"));
}

TEST(Verdict, TheMisfitLiesWhereTheImageIsStrange) {
  const image::Vector spot(25, -20, 25);
  const MadeUpScan scan =
      spoilt([&](float value, const auto& place) { return (place - spot).norm() < 12 ? 170 : value; });
  const std::vector<float> misfit = analysed(scan.view(), no_atlas).quality.value().misfit.to_vector();
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
    const double distance = (place - spot).norm();
    ASSERT_GE(misfit[i], distance < 4 ? 0.5 : 0);
    ASSERT_LE(misfit[i], scan.image[i] == 0 ? 0 : distance > 30 ? 0.3 : 1);
  });
}

TEST(Verdict, DoesNotDependOnTheThreads) {
  const auto with = [](unsigned threads) {
    return Engine({.threads = threads}).analyse(good_scan().view(), no_atlas).quality.value();
  };
  const Quality one = with(1);
  const Quality three = with(3);
  EXPECT_EQ(one.measures, three.measures);
  EXPECT_EQ(one.misfit.to_vector(), three.misfit.to_vector());
}

TEST(Verdict, IsGivenForAnyNumberOfClasses) {
  for (const int classes : {2, 4}) {
    const Quality quality = analysed(good_scan().view(), {.model = {.classes = classes}}).quality.value();
    EXPECT_TRUE(quality.measures.contains("mask_ml") && !quality.measures.contains("wm_share"));
  }
}

TEST(Limits, GradeAMeasureOnEitherSideAndQuoteIt) {
  const auto verdicts = [](double brain_ml) {
    std::vector<Verdict> found;
    for (const judge::Finding& finding : judge::beyond_limits({{"brain_ml", {brain_ml}}}))
      found.push_back(finding.verdict);
    return found;
  };
  EXPECT_THAT(verdicts(200), ElementsAre(Verdict::fail));
  EXPECT_THAT(verdicts(600), ElementsAre(Verdict::check));
  EXPECT_THAT(verdicts(1200), IsEmpty());
  EXPECT_THAT(verdicts(3000), ElementsAre(Verdict::fail));
  EXPECT_THAT(judge::beyond_limits({{"saturated", {0.2}}}).at(0).reason.message, HasSubstr(" 20% "));
  EXPECT_THAT(judge::beyond_limits({{"voxel_mm", {4.5}}}).at(0).reason.message, HasSubstr(" 4.5 mm"));
}

/// The codes of the reasons that those measures of a T1 give.
std::vector<std::string> causes_of(const judge::Measures& measures) {
  std::vector<std::string> codes;
  for (const judge::Finding& finding :
       judge::by_cause(judge::beyond_limits(measures), {measures}, Contrast::t1, 0))
    codes.push_back(finding.reason.code);
  return codes;
}

TEST(Causes, ComeFirstAndReplaceWhatFollowsFromThem) {
  EXPECT_THAT(causes_of({{"doubt", {0.3}}}), ElementsAre("doubtful_anatomy"));
  EXPECT_THAT(causes_of({{"doubt", {0.3}}, {"noise", {0.4}}}), ElementsAre("noisy"));
  EXPECT_THAT(causes_of({{"brain_ml", {600}}, {"out_of_view", {0.3}}}), ElementsAre("brain_cut_off"));
  EXPECT_THAT(causes_of({{"brain_ml", {600}}, {"bare_wm", {0.2}}}), ElementsAre("brain_too_small"));
}

TEST(Causes, AreMotionOnlyWithGhostsInTheAir) {
  EXPECT_THAT(causes_of({{"ripple", {0.13}}, {"ghosts", {0.01}}}), ElementsAre("motion_or_stripes"));
  EXPECT_THAT(causes_of({{"ripple", {0.13}}, {"ghosts", {0.1}}}), ElementsAre("motion"));
}

TEST(Causes, IncludeAFaintArtefactOnlyWithAHintOfHarm) {
  EXPECT_THAT(causes_of({{"ripple", {0.1}}}), IsEmpty());
  EXPECT_THAT(causes_of({{"ripple", {0.1}}, {"doubt", {0.25}}}), ElementsAre("motion_or_stripes"));
  EXPECT_THAT(causes_of({{"ripple", {0.1}}, {"unexplained_ml", {3}}}),
              ElementsAre("motion_or_stripes", "unexplained_tissue"));
}

}  // namespace
}  // namespace mixel::testing
