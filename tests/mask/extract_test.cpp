#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "made_up/scan.hpp"
#include "mask/overlap.hpp"
#include "mixel/engine.hpp"

namespace mixel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

MadeUpScan head_with(ScanOptions options) {
  options.whole_head = true;
  return make_scan(options);
}

void expect_brain(const MadeUpScan& head, const BrainMask& mask) {
  ASSERT_TRUE(mask.extracted);
  EXPECT_GT(dice(mask.voxels, head.tissues), 0.96);
  double tissue = 0;
  double kept = 0;
  for (std::size_t i = 0; i < mask.voxels.size(); ++i) {
    tissue += head.tissues[i] > 1 ? 1 : 0;
    kept += head.tissues[i] > 1 ? mask.voxels[i] : 0;
  }
  EXPECT_GT(kept / tissue, 0.99);
}

void expect_whole_brain(const MadeUpScan& head) {
  static Engine engine;
  const BrainMask mask = extract_brain(engine, head.view());
  expect_brain(head, mask);
  EXPECT_THAT(mask.warnings, IsEmpty());
}

TEST(Extraction, HoldsInEachContrast) {
  for (const Contrast contrast : {Contrast::t1, Contrast::t2, Contrast::pd, Contrast::flair})
    expect_whole_brain(head_with({.contrast = contrast}));
}

TEST(Extraction, HoldsUnderAStrongBiasFieldAndInHeavyNoise) {
  expect_whole_brain(head_with({.bias = 1}));
  expect_whole_brain(head_with({.noise = 0.09, .seed = 2}));
}

TEST(Extraction, HoldsOnThickSlicesOfFineVoxels) {
  const image::Affine to_world = shifted(-90, -125, -90) * Eigen::Scaling(image::Vector(0.6, 2, 6));
  expect_whole_brain(head_with({.grid = image::grid_of({300, 110, 32}, to_world)}));
}

TEST(Extraction, HoldsOnAChildsHeadAndInAViewOf500Mm) {
  expect_whole_brain(head_with({.voxel_mm = 2.5, .pose = image::Affine(Eigen::Scaling(0.75))}));
  expect_whole_brain(
      head_with({.grid = image::grid_of({125, 125, 125}, shifted(-140, -300, -380).scale(4.0))}));
}

TEST(Extraction, HoldsHoweverTheHeadLies) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (int trial = 0; trial < 4; ++trial) {
    const Eigen::Quaterniond turn{normal(random), normal(random), normal(random), normal(random)};
    expect_whole_brain(head_with({.voxel_mm = 3.5, .pose = image::Affine(turn.normalized()).scale(0.9)}));
  }
}

TEST(Extraction, IgnoresUnitsAnOffsetAndThreads) {
  MadeUpScan head = head_with({});
  const Mask plain = extract_brain(head.view(), {.threads = 1}).voxels;
  for (float& value : head.image) value = (value - 40) * 1e-7F;
  EXPECT_GT(dice(extract_brain(head.view(), {.threads = 3}).voxels, plain), 0.9999);
}

TEST(Extraction, NeedsNoOrientation) {
  MadeUpScan head = head_with({.pose = turned(90, {1, 0, 0}).scale(0.9)});
  head.grid.orientation.reset();
  expect_whole_brain(head);
}

TEST(Extraction, PassesOverBlankAirAndWildVoxels) {
  MadeUpScan head = head_with({});
  for (std::size_t i = 0; i < head.image.size(); ++i) {
    if (head.tissues[i] == 0 && head.image[i] < 8) head.image[i] = NAN;
    if (i % 5003 == 0) head.image[i] = i % 2 == 1 ? 1e30F : -std::numeric_limits<float>::infinity();
  }
  expect_whole_brain(head);
}

TEST(Extraction, HoldsWhereAirAndBoneAreSpeckledAsInMp2rage) {
  MadeUpScan head = head_with({.voxel_mm = 1.5});
  std::mt19937 random(8);
  for (std::size_t i = 0; i < head.image.size(); ++i) {
    if (head.tissues[i] == 0 && head.image[i] < 25) head.image[i] = static_cast<float>(random() % 120);
  }
  expect_brain(head, choose_mask(head.view()));
}

TEST(Extraction, WarnsOfACutFieldOfView) {
  const MadeUpScan slab =
      head_with({.grid = image::grid_of({90, 110, 22}, shifted(-90, -125, -5).scale(2.0))});
  const BrainMask mask = extract_brain(slab.view());
  expect_brain(slab, mask);
  EXPECT_THAT(mask.warnings, ElementsAre(HasSubstr("field of view")));
}

TEST(Extraction, WarnsOfAnImplausibleVolume) {
  const MadeUpScan giant = head_with({.voxel_mm = 3.5, .pose = image::Affine(Eigen::Scaling(1.12))});
  EXPECT_THAT(extract_brain(giant.view()).warnings, ElementsAre(HasSubstr("implausible")));
}

TEST(Extraction, CanBeCancelled) {
  const MaskOptions options;
  options.cancel.cancel();
  EXPECT_THROW(extract_brain(head_with({.voxel_mm = 4}).view(), options), Cancelled);
}

}  // namespace
}  // namespace mixel::testing
