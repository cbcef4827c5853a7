// What the model recovers of a phantom. The reference stands for every device, which must agree with it.

#include <numeric>

#include "fixtures.hpp"

namespace mixel::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

constexpr std::array<double, 3> t2_means{200, 95, 68};

// The phantom's crisp concentric shells are the worst case for the filter, whose overshoot there passes for a
// radial field of a few percent. The field is therefore judged without it.
constexpr double unfiltered = 0;

TEST(Accuracy, RecoversTissuesVolumesAndNoise) {
  const Phantom phantom = make_phantom({.bias = 0.4});
  const Result result = on_reference(phantom.view());
  EXPECT_GT(mean_dice(result.labels, phantom.truth), 0.97);
  EXPECT_THAT(result.warnings, ::testing::IsEmpty());
  EXPECT_NEAR(result.noise_sd[0], 0.03 * 125, 0.4);
  for (int k = 0; k < 3; ++k) {
    const double true_ml = std::reduce(phantom.fractions[k].begin(), phantom.fractions[k].end(), 0.0) / 1000;
    EXPECT_NEAR(result.classes[k].volume_ml / true_ml, 1, 0.03);
    EXPECT_NEAR(result.classes[k].mean[0], PhantomOptions().means[k], 2.5);
  }
}

TEST(Accuracy, RecoversTheField) {
  const Phantom phantom = make_phantom({.bias = 0.4});
  const Result result =
      on_reference(phantom.view(), {.smoothing = unfiltered, .keep_bias = true, .keep_corrected = true});
  const std::vector<float> bias = result.bias[0].to_vector();
  const std::vector<float> corrected = result.corrected[0].to_vector();
  for (std::size_t i = 0; i < bias.size(); ++i) {
    ASSERT_NEAR(bias[i], phantom.field[i], 0.04);
    ASSERT_NEAR(bias[i] * corrected[i], phantom.image[i], 1e-3);
  }
}

TEST(Accuracy, TheFieldHelpsWhereThereIsOneAndStaysFlatWhereThereIsNone) {
  const Phantom biased = make_phantom({.bias = 0.6});
  EXPECT_GT(mean_dice(on_reference(biased.view()).labels, biased.truth),
            mean_dice(on_reference(biased.view(), {.estimate_bias = false}).labels, biased.truth) + 0.02);
  const Result flat =
      on_reference(make_phantom({.bias = 0}).view(), {.smoothing = unfiltered, .keep_bias = true});
  EXPECT_THAT(flat.bias[0].to_vector(), ::testing::Each(::testing::FloatNear(1, 0.03F)));
}

TEST(Accuracy, SmoothingFollowsTheNoiseAndBeatsAPlainMixture) {
  const Phantom noisy = make_phantom({.noise = 0.1});
  const double plain = mean_dice(on_reference(noisy.view(), {.smoothing = 0}).labels, noisy.truth);
  for (const int neighbours : {6, 18, 26}) {
    EXPECT_GT(mean_dice(on_reference(noisy.view(), {.neighbours = neighbours}).labels, noisy.truth),
              plain + 0.03);
  }
  EXPECT_GT(on_reference(noisy.view()).smoothing,
            1.5 * on_reference(make_phantom({.noise = 0.01}).view()).smoothing);
}

TEST(Accuracy, LabelsMeanTheSameTissueInEveryContrast) {
  const std::array<std::pair<Contrast, std::array<double, 3>>, 3> contrasts{
      {{Contrast::t2, t2_means}, {Contrast::pd, {130, 110, 85}}, {Contrast::flair, {25, 115, 85}}}};
  for (const auto& [contrast, means] : contrasts) {
    const Phantom phantom = make_phantom({.noise = 0.02, .bias = 0.1, .means = means});
    EXPECT_GT(mean_dice(on_reference(phantom.view(), {.contrast = contrast}).labels, phantom.truth), 0.9)
        << "contrast " << static_cast<int>(contrast);
  }
}

TEST(Accuracy, ASecondChannelHelpsAndACollinearOneDoesNoHarm) {
  const Phantom t1 = make_phantom({.noise = 0.1});
  const Phantom t2 = make_phantom({.noise = 0.04, .bias = -0.3, .seed = 2, .means = t2_means});
  std::vector<float> copy = t1.image;
  for (float& value : copy) value *= 3;
  const auto dice_with = [&](const std::vector<ImageView>& others) {
    Input input = t1.view();
    input.channels.insert(input.channels.end(), others.begin(), others.end());
    return mean_dice(on_reference(input).labels, t1.truth);
  };
  const double alone = dice_with({});
  EXPECT_GT(dice_with({t2.view()}), alone + 0.005);
  EXPECT_GT(dice_with({{copy.data(), t1.grid}}), alone - 0.005);
  EXPECT_GT(dice_with({t2.view(), {copy.data(), t1.grid}, t2.view()}), alone + 0.005);
}

TEST(Accuracy, PriorsHelpByTheirWeightAndNameTheClasses) {
  const Phantom phantom = make_phantom({.noise = 0.08, .means = t2_means});
  Input input = phantom.view();
  for (const auto& fractions : phantom.fractions) input.priors.emplace_back(fractions.data(), phantom.grid);
  const auto dice_with = [&](const Options& options) {
    return mean_dice(on_reference(input, options).labels, phantom.truth);
  };
  const double as_start_only = dice_with({.prior_weight = 0});
  EXPECT_GT(as_start_only, 0.8);
  EXPECT_GT(dice_with({}), as_start_only);
  // The neighbours tell most of what an atlas can.
  EXPECT_GT(dice_with({.smoothing = 0}), dice_with({.smoothing = 0, .prior_weight = 0}) + 0.02);
}

TEST(Accuracy, StartMeansOrderTheClasses) {
  const Phantom phantom = make_phantom({.noise = 0.02, .means = t2_means});
  EXPECT_GT(mean_dice(on_reference(phantom.view(), {.start_means = {190, 100, 65}}).labels, phantom.truth),
            0.9);
}

TEST(Accuracy, FlippingAnAxisChangesNothing) {
  Phantom phantom = make_phantom({.size = {45, 67, 52}, .noise = 0.06});
  const Result straight = on_reference(phantom.view());
  std::ranges::reverse(phantom.image);
  Result flipped = on_reference(phantom.view());
  std::ranges::reverse(flipped.labels);
  EXPECT_LE(differing_share(flipped.labels, straight.labels), label_tolerance);
}

TEST(Warnings, TellOfAT2ThatWasTakenForAT1) {
  const Phantom t2 = make_phantom({.means = t2_means});
  const auto of_the_surface = Contains(HasSubstr("surface"));
  EXPECT_THAT(on_reference(t2.view()).warnings, of_the_surface);
  EXPECT_THAT(on_reference(t2.view(), {.contrast = Contrast::t2}).warnings, ::testing::Not(of_the_surface));
}

TEST(Warnings, TellOfNoConvergenceImplausibleSharesAndAnEmptyClass) {
  const Phantom phantom = make_phantom();
  EXPECT_THAT(on_reference(phantom.view(), {.iterations = 1}).warnings,
              Contains(HasSubstr("did not converge")));
  EXPECT_THAT(on_reference(phantom.view(), {.start_means = {35, 100, 900}}).warnings,
              Contains(HasSubstr("class WM is empty")));

  std::vector<std::uint8_t> mostly_fluid(phantom.truth.size());
  for (std::size_t i = 0; i < mostly_fluid.size(); ++i) {
    const std::size_t plane = i / (phantom.grid.size[0] * phantom.grid.size[1]);
    mostly_fluid[i] = phantom.truth[i] == 1 || (phantom.truth[i] > 1 && plane >= 18 && plane < 22);
  }
  Input input = phantom.view();
  input.mask = ImageView(mostly_fluid.data(), phantom.grid);
  EXPECT_THAT(on_reference(input).warnings,
              Contains(::testing::AllOf(HasSubstr("CSF"), HasSubstr("implausible"))));
}

}  // namespace
}  // namespace mixel::testing
