// Parcels and thickness through the whole pipeline.

#include <numeric>

#include "pipeline/fixtures.hpp"

namespace mixel::testing {
namespace {

std::string withheld_because(const Result& result) {
  const auto notice = std::ranges::find(result.notices, "thickness_withheld", &Notice::code);
  return notice == result.notices.end() ? "" : notice->message;
}

TEST(CorticalThickness, LiesInTheCortexAndChangesNoOtherResult) {
  const MadeUpScan scan = make_scan({.voxel_mm = 1.5});
  Engine engine;
  const Result plain = engine.analyse(scan.view());
  const Result result = engine.analyse(scan.view(), {.keep_standard_space = true, .keep_thickness = true});
  const Anatomy& anatomy = result.anatomy.value();
  EXPECT_EQ(result.labels, plain.labels);
  EXPECT_EQ(anatomy.labels, plain.anatomy->labels);
  ASSERT_TRUE(anatomy.thickness) << withheld_because(result);
  EXPECT_EQ(withheld_because(result), "");

  const Thickness& thickness = *anatomy.thickness;
  double in_cortex = 0;
  double measured = 0;
  for (std::size_t i = 0; const float mm : thickness.map.to_vector()) {
    const bool is_cortex = anatomy.labels[i] == 3 || anatomy.labels[i] == 42;
    ASSERT_TRUE(mm == 0 || (is_cortex && mm > 0 && mm < 7.5)) << mm;
    in_cortex += int(is_cortex);
    measured += int(mm > 0);
    ++i;
  }
  EXPECT_GT(measured, 0.9 * in_cortex);
  // The made-up brain is symmetric but for its waves.
  EXPECT_NEAR(thickness.left_mm.value(), thickness.right_mm.value(), 0.1);
  EXPECT_EQ(thickness.regions.size(), 62);
  ASSERT_EQ(thickness.lobes.size(), 12);

  double in_lobes = 0;
  double in_parcels = 0;
  for (const Lobe& lobe : anatomy.lobes) in_lobes += lobe.volume_ml;
  for (const Structure& parcel : anatomy.parcels) in_parcels += parcel.code > 1000 ? parcel.volume_ml : 0;
  EXPECT_NEAR(in_lobes, in_parcels, 1e-6);

  std::vector<float> standard = anatomy.standard_space.value().thickness.to_vector();
  std::erase(standard, 0.0F);
  const std::vector<float> own = thickness.map.to_vector();
  EXPECT_NEAR(std::reduce(standard.begin(), standard.end(), 0.0) / double(standard.size()),
              std::reduce(own.begin(), own.end(), 0.0) / measured, 0.25);
}

TEST(CorticalThickness, IsWithheldWithItsReasonAndLeavesTheVerdictAlone) {
  using ::testing::HasSubstr;
  Engine engine;
  const MadeUpScan coarse = make_scan();
  const Result result = engine.analyse(coarse.view(), {.keep_standard_space = true, .keep_thickness = true});
  EXPECT_FALSE(result.anatomy.value().thickness);
  EXPECT_EQ(result.anatomy->standard_space.value().thickness.size(), 0);
  EXPECT_EQ(result.anatomy->lobes.size(), 12);
  EXPECT_THAT(withheld_because(result), HasSubstr("voxels are 3 mm long"));
  EXPECT_EQ(result.quality.value().verdict, engine.analyse(coarse.view()).quality.value().verdict);

  const auto because = [&](const ScanOptions& scan, bool use_atlas = true) {
    return withheld_because(
        engine.analyse(make_scan(scan).view(), {.use_atlas = use_atlas, .keep_thickness = true}));
  };
  EXPECT_THAT(because({.contrast = Contrast::t2}), HasSubstr("only a T1"));
  EXPECT_THAT(because({}, false), HasSubstr("without the atlas"));
  EXPECT_THAT(because({.voxel_mm = 1.5, .noise = 0.16}), HasSubstr("noise"));
}

}  // namespace
}  // namespace mixel::testing
