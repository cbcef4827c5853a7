// Tabulating a map by the regions of a result.

#include "mixel/regions.hpp"

#include <random>

#include "pipeline/fixtures.hpp"
#include "stages/regions/background.hpp"

namespace mixel::testing {
namespace {

/// A row of six voxels of GM, with these fractions of it, in two parcels of the cortex and a hippocampus.
Result row_of_voxels() {
  const auto map_of = [](const std::vector<float>& values) {
    return VoxelMap(values.size(), [values](std::size_t first, std::size_t count, float* out) {
      std::copy_n(values.data() + first, count, out);
    });
  };
  Result result{.grid = {{6, 1, 1}}, .labels = {2, 2, 2, 2, 2, 2}};
  result.fractions = {map_of({0.5, 0.5, 0, 0, 0, 0}), map_of({0.5, 0.5, 1, 1, 1, 1}),
                      map_of(std::vector<float>(6))};
  const Structure hippocampus{17, "Left-Hippocampus", {}, 0.002};
  result.anatomy = {"atlas", "1", {3, 3, 3, 3, 17, 17}, {{3, "Left-Cerebral-Cortex"}, hippocampus}};
  result.anatomy->parcel_labels = {1005, 1005, 1005, 1035, 17, 17};
  result.anatomy->parcels = {hippocampus, {1005, "ctx-lh-cuneus"}, {1035, "ctx-lh-insula"}};
  return result;
}

RegionTable table_of_row(const std::vector<float>& values, RegionOptions options = {}) {
  Engine engine({.device = "reference"});
  options.align = false;
  return measure_regions(engine, row_of_voxels(), {values.data(), Grid{{values.size(), 1, 1}}}, options);
}

TEST(Regions, AreWeightedByTheFractionsAndListedOnce) {
  const std::vector<RegionValues> regions = table_of_row({-2, 10, 4, 7, 1, 3}).regions;
  ASSERT_EQ(regions.size(), 4U);
  EXPECT_EQ(regions[0].mean, (-1 + 5 + 4 + 7) / 3.0);
  EXPECT_EQ(regions[1].volume_ml, 0.002);
  EXPECT_EQ(regions[2].name, "ctx-lh-cuneus");
  EXPECT_EQ(regions[2].mean, 4);
  EXPECT_EQ(regions[2].sd, std::sqrt(18.0));
  EXPECT_EQ(regions[2].median, 4);
  EXPECT_EQ(table_of_row({1, 2, 9, 9, 1, 3}).regions[0].median, 9);
}

TEST(Regions, ThatAreMostlyUnseenHaveNoValues) {
  const RegionTable table = table_of_row({NAN, 2, INFINITY, 7, 1, NAN});
  EXPECT_EQ(table.regions[1].mean, 1);
  EXPECT_EQ(table.regions[2].coverage, 0.25);
  EXPECT_FALSE(table.regions[2].mean || table.regions[2].sd || table.regions[2].median);
  EXPECT_EQ(table.notices.at(0).code, "map_covers_part");
}

TEST(Regions, CanBeRelativeToSeveralThatOverlap) {
  const RegionTable table =
      table_of_row({4, 4, 4, 4, 9, 9}, {.relative_to = {"cerebral-cortex", "cuneus", "17"}});
  EXPECT_EQ(table.reference_mean, 6);
  EXPECT_EQ(table.regions[1].median, 1.5);
  EXPECT_EQ(refusal_code([] {
              table_of_row({4, 4, 4, 4, 9, 9}, {.relative_to = {"pons"}});
            }),
            "unknown_region");
  for (const float value : {-1.0F, NAN}) {
    EXPECT_EQ(refusal_code([&] {
                table_of_row({4, 4, 4, 4, value, value}, {.relative_to = {"17"}});
              }),
              "bad_reference");
  }
}

TEST(Regions, LeaveOutOnlyTheZerosThatReachTheEdge) {
  EXPECT_FALSE(table_of_row({1, 1, 1, 1, 0, 0}).regions[1].mean);
  EXPECT_EQ(table_of_row({1, 1, 1, 1, 0, 0}, {.count_zeros = true}).regions[1].mean, 0);
  image::Volume cube{Grid{{5, 4, 3}}, std::vector<float>(60, 1)};
  constexpr int inner = 20 + 5 + 3;
  cube.values[inner] = cube.values[20 + 5 + 1] = cube.values[40 + 5 + 1] = 0;
  stages::blank_outer_zeros(cube);
  EXPECT_EQ(cube.values[inner], 0);
  EXPECT_EQ(std::ranges::count_if(cube.values, [](float value) { return std::isnan(value); }), 2);
}

TEST(Regions, RefuseWhatTheyCannotUse) {
  EXPECT_EQ(refusal_code([] { table_of_row({1, 2, 3}); }), "bad_geometry");
  EXPECT_EQ(refusal_code([] { table_of_row({0, 0, NAN, 0, 0, 0}); }), "blank_image");
  EXPECT_EQ(refusal_code([] { validate(Result(), RegionOptions()); }), "no_structures");
}

TEST(Regions, FindTheSameMotionOnTheDeviceAndTheReference) {
  const MadeUpScan scan = make_scan();
  Engine engine;
  const Result result = engine.analyse(scan.view());
  const image::Affine motion = shifted(40, -70, 300) * turned(12, {1, 0.5, -0.5});
  MadeUpScan map = make_scan({.contrast = Contrast::t2, .pose = motion * ScanOptions().pose, .seed = 2});
  Engine reference({.device = "reference"});
  for (Engine* each : {&engine, &reference}) {
    const image::Affine found = image::affine_of(measure_regions(*each, result, map.view()).alignment.motion);
    for (const image::Vector& place : {image::Vector(50, 0, 0), image::Vector(0, -70, 30)})
      EXPECT_LT((found * place - motion * place).norm(), 0.5);
  }
  EXPECT_EQ(refusal_code([&] { measure_regions(engine, result, map.view(), {.align = false}); }),
            "no_overlap");
  const CancelToken cancel;
  cancel.cancel();
  EXPECT_THROW(measure_regions(engine, result, map.view(), {}, cancel), Cancelled);
  std::ranges::shuffle(map.image, std::mt19937(1));
  EXPECT_EQ(refusal_code([&] { measure_regions(engine, result, map.view()); }), "cannot_align");
}

}  // namespace
}  // namespace mixel::testing
