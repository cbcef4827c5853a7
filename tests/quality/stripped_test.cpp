#include "quality/fixtures.hpp"

namespace mixel::testing {
namespace {

/// The good scan with layers of one voxel around the brain, from the inside out.
MadeUpScan coated(const std::vector<float>& layers) {
  MadeUpScan scan = good_scan();
  const std::size_t row = scan.grid.size[0];
  const std::size_t plane = row * scan.grid.size[1];
  for (const float layer : layers) {
    const std::vector<float> before = scan.image;
    for (std::size_t i = plane; i + plane < before.size(); ++i) {
      for (const std::size_t stride : {std::size_t{1}, row, plane}) {
        if (before[i] == 0 && (before[i - stride] != 0 || before[i + stride] != 0)) scan.image[i] = layer;
      }
    }
  }
  return scan;
}

std::size_t mask_size(const Result& result) {
  return result.labels.size() - std::ranges::count(result.labels, 0);
}
std::size_t lit_voxels(const MadeUpScan& scan) {
  return scan.image.size() - std::ranges::count(scan.image, 0.0F);
}

const Result& clean_result() {
  static const Result result = analysed(good_scan().view());
  return result;
}

void expect_mended(const MadeUpScan& scan, const std::string& code) {
  const Result result = analysed(scan.view());
  EXPECT_THAT(codes_in(result.notices), ::testing::Contains(code));
  for (const int k : {1, 2})
    EXPECT_NEAR(result.classes[k].volume_ml / clean_result().classes[k].volume_ml, 1, 0.03);
}

TEST(Stripped, ACleanBrainKeepsItsMask) {
  EXPECT_EQ(mask_size(clean_result()), lit_voxels(good_scan()));
  EXPECT_THAT(codes_in(clean_result().notices), ::testing::IsEmpty());
}

TEST(Stripped, RipplesAreBackground) { expect_mended(coated({-6, 1.5F, -0.4F, 0.1F}), "halo_removed"); }

TEST(Stripped, RipplesThatFillTheViewAreNoAir) {
  MadeUpScan scan = good_scan();
  for (std::size_t i = 0; i < scan.image.size(); ++i) {
    if (scan.image[i] == 0) scan.image[i] = 0.3F * std::sin(static_cast<float>(i));
  }
  expect_mended(scan, "halo_removed");
}

TEST(Stripped, AFadedEdgeIsBackground) { expect_mended(coated({9, 2}), "halo_removed"); }

TEST(Stripped, DuraAndBoneAreLeftOut) { expect_mended(coated({28, 55, 12}), "rim_removed"); }

TEST(Stripped, AnImageThatHasLostItsZeroKeepsItsMask) {
  MadeUpScan scan = good_scan();
  for (float& value : scan.image) value = value == 0 ? 0 : (value - 75) / 20;
  EXPECT_EQ(mask_size(analysed(scan.view())), lit_voxels(scan));
}

TEST(Stripped, NothingIsLeftOutWithoutTheAtlasOrOnRequest) {
  const MadeUpScan scan = coated({9, 2});
  EXPECT_EQ(mask_size(analysed(scan.view(), {.use_atlas = false})), lit_voxels(scan));
  EXPECT_EQ(mask_size(analysed(scan.view(), {.mask = MaskMode::nonzero})), lit_voxels(scan));
}

}  // namespace
}  // namespace mixel::testing
