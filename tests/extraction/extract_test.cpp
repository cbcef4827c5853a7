#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "extraction/head_phantom.hpp"
#include "mixel/brain_mask.hpp"

namespace mixel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

void expect_brain(const Head& head, const BrainMask& mask) {
  ASSERT_TRUE(mask.extracted);
  EXPECT_GT(dice(mask.voxels, head.brain()), 0.96);
  EXPECT_GT(head.share_in(mask.voxels, Part::grey), 0.99);
  EXPECT_GT(head.share_in(mask.voxels, Part::white), 0.99);
  EXPECT_LT(head.share_in(mask.voxels, Part::muscle), 0.002);
  EXPECT_LT(head.share_in(mask.voxels, Part::fat), 0.002);
}

void expect_whole_brain(const Head& head) {
  const BrainMask mask = extract_brain(head.view());
  expect_brain(head, mask);
  EXPECT_EQ(head.share_in(mask.voxels, Part::eye), 0);
  EXPECT_LT(head.share_in(mask.voxels, Part::cord), 0.25);
  EXPECT_THAT(mask.warnings, IsEmpty());
}

/// The volume with its axes rotated, and the new first and last flipped.
template <class T>
std::vector<T> turned(const std::vector<T>& values, const Grid& grid) {
  const auto [nx, ny, nz] = grid.size;
  std::vector<T> result;
  for (std::size_t y = ny; y-- > 0;)
    for (std::size_t x = 0; x < nx; ++x)
      for (std::size_t z = nz; z-- > 0;) result.push_back(values[x + nx * (y + ny * z)]);
  return result;
}

TEST(Extraction, LeavesOutNeckAndShoulders) { expect_whole_brain(Head({.height_mm = {-260, 80}})); }

TEST(Extraction, HoldsUnderAStrongBiasField) { expect_whole_brain(Head({.bias = 0.6})); }

TEST(Extraction, HoldsInHeavyNoise) { expect_whole_brain(Head({.noise = 0.09, .seed = 2})); }

TEST(Extraction, HoldsOnThickSlicesOfFineVoxels) { expect_whole_brain(Head({.spacing_mm = {0.9, 1.3, 4}})); }

TEST(Extraction, HoldsOnASmallHead) {
  expect_whole_brain(Head({.spacing_mm = {1.6, 1.6, 1.6}, .scale = 0.85}));
}

TEST(Extraction, IgnoresOrientationUnitsAndThreads) {
  const Head head({.spacing_mm = {1.7, 2.1, 2.4}});
  const Mask upright = extract_brain(head.view(), {.threads = 1}).voxels;
  std::vector<float> voxels = turned(head.voxels, head.grid);
  for (float& value : voxels) value = (value - 40) * 1e-7F;
  const auto& [size, mm, orientation] = head.grid;
  const Grid grid{{size[2], size[0], size[1]}, {mm[2], mm[0], mm[1]}};
  EXPECT_GT(dice(extract_brain({voxels.data(), grid}, {.threads = 3}).voxels, turned(upright, head.grid)),
            0.9999);
}

TEST(Extraction, PassesOverBlankAirAndWildVoxels) {
  Head head;
  for (std::size_t i = 0; i < head.voxels.size(); ++i) {
    if (head.parts[i] == Part::air) head.voxels[i] = NAN;
    if (i % 5003 == 0) head.voxels[i] = i % 2 ? 1e30F : -std::numeric_limits<float>::infinity();
  }
  expect_whole_brain(head);
}

TEST(Extraction, HoldsWhereAirAndBoneAreSpeckledAsInMp2rage) {
  Head head({.spacing_mm = {1.5, 1.5, 1.5}});
  std::mt19937 random(8);
  for (std::size_t i = 0; i < head.voxels.size(); ++i)
    if (head.parts[i] == Part::air || head.parts[i] == Part::bone)
      head.voxels[i] = static_cast<float>(random() % 140);
  expect_brain(head, choose_mask(head.view()));
}

TEST(Extraction, WarnsOfACutFieldOfView) {
  const Head slab({.height_mm = {-20, 24}});
  const BrainMask mask = extract_brain(slab.view());
  expect_brain(slab, mask);
  EXPECT_THAT(mask.warnings, testing::ElementsAre(HasSubstr("field of view")));
}

TEST(Extraction, WarnsOfAnImplausibleVolume) {
  const Head giant({.spacing_mm = {2.6, 2.6, 2.6}, .scale = 1.25});
  EXPECT_THAT(extract_brain(giant.view()).warnings, testing::ElementsAre(HasSubstr("implausible")));
}

TEST(Extraction, WarnsWhereNothingPartsBrainFromScalp) {
  Head head;
  for (std::size_t i = 0; i < head.voxels.size(); ++i) {
    const bool left = i % head.grid.size[0] < head.grid.size[0] / 2;
    if (left && (head.parts[i] == Part::bone || head.parts[i] == Part::csf)) head.voxels[i] = 68;
  }
  EXPECT_THAT(extract_brain(head.view()).warnings, testing::Contains(HasSubstr("runs through tissue")));
}

TEST(Extraction, RefusesOtherContrastsDeclaredOrNot) {
  const Head head({.t2 = true});
  const auto points_to_mask =
      testing::Throws<InputError>(testing::Property(&Error::code, testing::StrEq("extraction_needs_t1")));
  EXPECT_THAT([&] { extract_brain(head.view()); }, points_to_mask);
  EXPECT_THAT([] { extract_brain(Head().view(), {.contrast = Contrast::flair}); }, points_to_mask);
}

TEST(Extraction, CanBeCancelled) {
  const MaskOptions options;
  options.cancel.cancel();
  EXPECT_THROW(extract_brain(Head({.spacing_mm = {3, 3, 3}}).view(), options), Cancelled);
}

}  // namespace
}  // namespace mixel::test
