#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "made_up/scan.hpp"
#include "mask/overlap.hpp"
#include "mixel/engine.hpp"

namespace mixel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

MadeUpScan stripped(float background, const ScanOptions& options = {}) {
  MadeUpScan scan = make_scan(options);
  std::ranges::replace(scan.image, 0.0F, background);
  return scan;
}

Grid slab_of(std::size_t slices) {
  return image::grid_of({100, 120, slices}, shifted(-100, -135, 5).scale(2.0));
}

/// A cube of `size` voxels of 2 mm whose intensity is `profile` of the distance in mm from its middle.
template <class Profile>
std::vector<float> radial(std::size_t size, Profile profile) {
  std::vector<float> voxels;
  const auto mm = [&](std::size_t i) {
    return 2.0 * static_cast<double>(i % size) + 1 - static_cast<double>(size);
  };
  voxels.reserve(size * size * size);
  for (std::size_t i = 0; i < size * size * size; ++i)
    voxels.push_back(static_cast<float>(profile(std::hypot(mm(i), mm(i / size), mm(i / size / size)))));
  return voxels;
}

Grid cube(std::size_t size) { return {{size, size, size}, {2, 2, 2}}; }

TEST(MaskPolicy, ExtractsAWholeHeadAndSaysSo) {
  const MadeUpScan head = make_scan({.whole_head = true});
  const BrainMask mask = choose_mask(head.view());
  EXPECT_TRUE(mask.extracted);
  EXPECT_THAT(mask.note, HasSubstr("whole head"));
  EXPECT_GT(dice(mask.voxels, head.tissues), 0.96);
  EXPECT_THAT(choose_mask(head.view(), MaskMode::nonzero).voxels, IsEmpty());
}

TEST(MaskPolicy, ExtractsAHeadWhoseAirAndBoneAreZero) {
  const MadeUpScan head = make_scan({.whole_head = true, .voxel_mm = 2});
  std::vector<std::uint8_t> bytes(head.image.size());
  std::ranges::transform(head.image, bytes.begin(), [](float value) {
    return value < 15 ? 0 : static_cast<std::uint8_t>(std::min(value, 255.0F));
  });
  EXPECT_GT(dice(choose_mask({bytes.data(), head.grid}).voxels, head.tissues), 0.96);
}

TEST(MaskPolicy, SeesASkullThatIsZeroUnderAScalp) {
  const auto shells = radial(116, [](double mm) { return mm < 94 ? 100 : (mm > 100 && mm < 108 ? 120 : 0); });
  EXPECT_TRUE(is_whole_head({shells.data(), cube(116)}));
}

TEST(MaskPolicy, SeesASingleSliceOfAHead) {
  EXPECT_TRUE(is_whole_head(make_scan({.whole_head = true, .grid = slab_of(1)}).view()));
}

TEST(MaskPolicy, LeavesAStrippedBrainToTheEngine) {
  for (const MadeUpScan& brain : {stripped(0), stripped(NAN), stripped(0, {.contrast = Contrast::t2}),
                                  stripped(0, {.grid = slab_of(15)}), stripped(0, {.grid = slab_of(1)})}) {
    EXPECT_FALSE(is_whole_head(brain.view()));
    const BrainMask mask = choose_mask(brain.view());
    EXPECT_THAT(mask.voxels, IsEmpty());
    EXPECT_THAT(mask.note, IsEmpty());
  }
}

TEST(MaskPolicy, MasksAConstantBackgroundOtherThanZero) {
  MadeUpScan brain = make_scan();
  for (float& value : brain.image) value = (value - 20) / 35;
  const BrainMask mask = choose_mask(brain.view());
  EXPECT_FALSE(mask.extracted);
  EXPECT_EQ(dice(mask.voxels, brain.tissues), 1);
}

TEST(MaskPolicy, ExtractingFromAStrippedBrainKeepsAllOfIt) {
  const MadeUpScan brain = stripped(NAN, {.contrast = Contrast::t2});
  const BrainMask mask = choose_mask(brain.view(), MaskMode::brain);
  EXPECT_EQ(dice(mask.voxels, brain.tissues), 1);
  EXPECT_THAT(mask.note, HasSubstr("already"));
}

TEST(MaskPolicy, TakesNoNoiselessTissueForBackground) {
  const auto shells = radial(60, [](double mm) { return mm < 25 ? 100 : (mm < 45 ? 70 : 30); });
  EXPECT_THAT(choose_mask({shells.data(), cube(60)}).voxels, IsEmpty());
}

TEST(MaskPolicy, TakesNoTextureForASkull) {
  std::mt19937 random(2);
  const auto speckle = radial(112, [&](double mm) { return mm > 108 ? 0 : (random() % 4 == 0 ? 20 : 100); });
  EXPECT_FALSE(is_whole_head({speckle.data(), cube(112)}));
}

TEST(MaskPolicy, MasksATestObjectInNoiseWithAWarning) {
  std::mt19937 random(3);
  std::normal_distribution<double> noise(0, 2);
  const auto ball = radial(64, [&](double mm) { return std::abs((mm < 50 ? 100 : 0) + noise(random)); });
  const auto inside = radial(64, [](double mm) { return mm < 50; });
  const BrainMask mask = choose_mask({ball.data(), cube(64)});
  EXPECT_FALSE(mask.extracted);
  EXPECT_GT(dice(mask.voxels, Mask(inside.begin(), inside.end())), 0.98);
  EXPECT_THAT(mask.warnings, ::testing::ElementsAre(HasSubstr("neither a head")));
  EXPECT_THAT(mask.notices, ::testing::Contains(::testing::Field(&Notice::code, "not_a_head")));
}

TEST(MaskPolicy, RejectsWhatIsNoImage) {
  const std::vector<float> blank(8);
  EXPECT_THROW(is_whole_head({}), InputError);
  EXPECT_THROW(choose_mask({blank.data(), {{2, 2, 2}, {1, 0, NAN}}}), InputError);
  EXPECT_THROW(extract_brain({blank.data(), cube(2)}), InputError);
}

TEST(MaskPolicy, GivesAnyBlobsAMaskOrAnInputError) {
  Engine engine;
  std::mt19937 random(4);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  for (int trial = 0; trial < 40; ++trial) {
    Grid grid;
    for (int axis = 0; axis < 3; ++axis) {
      grid.size[axis] = random() % 4 == 0 ? 1 + random() % 3 : 20 + random() % 30;
      grid.spacing_mm[axis] = between(1.5, 5);
    }
    const double period = between(1, 9);
    const double noise = between(0, 1);
    std::vector<float> voxels(grid.voxels());
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      const double wave = std::sin(static_cast<double>(i % grid.size[0]) / period) *
                          std::sin(static_cast<double>(i / grid.size[0] % grid.size[1]) / period);
      voxels[i] = static_cast<float>(std::max(0.0, wave) + noise * noise * between(0, 1));
    }
    try {
      EXPECT_EQ(extract_brain(engine, {voxels.data(), grid}).voxels.size(), voxels.size());
    } catch (const InputError& error) {
      EXPECT_THAT(std::string(error.code()), ::testing::AnyOf("no_brain_found", "empty_image"));
    }
  }
}

}  // namespace
}  // namespace mixel::testing
