// A FLAIR beside the T1 that is blank in part, rescaled or spoilt.

#include <random>

#include "quality/fixtures.hpp"

namespace mixel::testing {
namespace {

class FurtherImage : public ::testing::Test {
 protected:
  /// One lesion lies above z = 20 mm, and the other below.
  static MadeUpScan scan_of(Contrast contrast) {
    ScanOptions options = sharp_scan();
    options.contrast = contrast;
    options.voxel_mm = 2;
    options.seed = 1 + static_cast<unsigned>(contrast);
    options.lesions = {{{-27, -14, 35}, 7}, {{33, -52, 8}, 6}};
    return make_scan(options);
  }
  static Result of_pair(const ImageView& first, const ImageView& second) {
    Input input(first);
    input.channels.push_back(second);
    return analysed(input);
  }
  Result with(const ImageView& second) const { return of_pair(t1.view(), second); }
  MadeUpScan flair_below(double z, float blank) const {
    return spoilt([=](float value, const auto& place) { return place.z() < z ? value : blank; }, flair);
  }

  MadeUpScan t1 = scan_of(Contrast::t1);
  MadeUpScan flair = scan_of(Contrast::flair);
};

TEST_F(FurtherImage, ThatIsPaddedGivesWhatItGivesCropped) {
  Grid lower = flair.grid;
  lower.size[2] = 2 * lower.size[2] / 3;
  const Result cropped = with({flair.image.data(), lower});
  for (const float blank : {0.0F, NAN}) {
    MadeUpScan padded = flair;
    std::fill(padded.image.begin() + std::ptrdiff_t(lower.voxels()), padded.image.end(), blank);
    const Result result = with(padded.view());
    EXPECT_NEAR(parenchyma_ml(result) / parenchyma_ml(cropped), 1, 0.002) << blank;
    EXPECT_NEAR(result.lesions.value().volume_ml / cropped.lesions.value().volume_ml, 1, 0.05) << blank;
  }
}

TEST_F(FurtherImage, OfHalfTheBrainLeavesTheRestToTheFirst) {
  const Result result = with(flair_below(20, 0).view());
  EXPECT_EQ(result.lesions.value().count, 2);
  EXPECT_EQ(result.quality.value().verdict, Verdict::check);
  EXPECT_THAT(result, blames("channel_covers_part", "Image 2"));
  EXPECT_NEAR(parenchyma_ml(result) / parenchyma_ml(analysed(t1.view())), 1, 0.005);
}

TEST_F(FurtherImage, AndTheFirstMayBeZScored) {
  const auto z_scored = [](const MadeUpScan& scan) {
    const Eigen::ArrayXd all = Eigen::ArrayXf::Map(scan.image.data(), std::ssize(scan.image)).cast<double>();
    const auto count = static_cast<double>((all != 0).count());
    const double mean = all.sum() / count;
    const double sd = std::sqrt(all.square().sum() / count - mean * mean);
    return spoilt([=](float value, const auto& /*place*/) { return (value - mean) / sd; }, scan);
  };
  const Result plain = with(flair.view());
  const Result result = of_pair(z_scored(t1).view(), z_scored(flair).view());
  EXPECT_THAT(reasons_of(result), ::testing::IsEmpty());
  EXPECT_NEAR(result.lesions.value().volume_ml / plain.lesions.value().volume_ml, 1, 0.1);
  for (int k = 1; k < 3; ++k) EXPECT_NEAR(result.classes[k].volume_ml / plain.classes[k].volume_ml, 1, 0.02);
}

TEST_F(FurtherImage, IsJudgedAndNamed) {
  EXPECT_THAT(reasons_of(with(flair.view())), ::testing::IsEmpty());
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 45);
  const auto noisy = [&](float value, const auto& /*place*/) { return std::abs(value + noise(random)); };
  EXPECT_THAT(with(spoilt(noisy, flair).view()), blames("noisy", "Image 2"));
  const auto clipped = [](float value, const auto& /*place*/) { return std::min(value, 120.0F); };
  EXPECT_THAT(with(spoilt(clipped, flair).view()), blames("saturated", "Image 2"));
  const auto faded = [](float value, const auto& place) {
    return (place - image::Vector(35, 30, 20)).norm() < 30 ? 0.05 * value : value;
  };
  EXPECT_THAT(with(spoilt(faded, flair).view()), blames("signal_lost", "Image 2"));
}

}  // namespace
}  // namespace mixel::testing
