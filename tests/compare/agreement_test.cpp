#include "measure/compare/agreement.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "measure/compare/task.hpp"

namespace mixel::compare {
namespace {

/// Two classes in voxels of 1 ml, from the first one's fractions. Ten voxels outside the mask follow.
Result result_of(const std::vector<float>& first) {
  Result result;
  for (const float share : first) result.labels.push_back(share >= 0.5F ? 1 : 2);
  result.labels.resize(first.size() + 10);
  for (const bool is_first : {true, false}) {
    std::vector<float> map(result.labels.size());
    TissueClass& tissue = result.classes.emplace_back();
    for (std::size_t i = 0; i < first.size(); ++i) {
      map[i] = is_first ? first[i] : 1 - first[i];
      tissue.volume_ml += map[i];
    }
    result.fractions.emplace_back(map.size(), [map](std::size_t from, std::size_t count, float* out) {
      std::copy_n(map.data() + from, count, out);
    });
  }
  return result;
}

/// Of 10,000 voxels, where the given ones have tipped into the other class.
Agreement with_tipped(const std::vector<std::size_t>& voxels) {
  const std::vector<float> reference(10'000, 0.625F);
  std::vector<float> found = reference;
  for (const std::size_t voxel : voxels) found.at(voxel) = 0.375F;
  return agreement_with(result_of(reference), result_of(found));
}

TEST(Agreement, MeasuresLabelsFractionsAndVolumesInTheMask) {
  const Agreement agreement = with_tipped({5, 70});
  EXPECT_EQ(agreement.voxels, 10'000);
  EXPECT_EQ(agreement.changes, (std::vector<LabelChange>{{5, 2}, {70, 2}}));
  EXPECT_EQ(agreement.labels_differing, 2);
  EXPECT_DOUBLE_EQ(agreement.largest_fraction_difference, 0.25);
  EXPECT_DOUBLE_EQ(agreement.mean_fraction_difference, 0.5e-4);
  EXPECT_DOUBLE_EQ(agreement.largest_volume_difference, 0.5e-4);
}

TEST(Agreement, AllowsOneLabelInTenThousand) {
  EXPECT_TRUE(with_tipped({5}).is_close());
  EXPECT_FALSE(with_tipped({5, 70}).is_close());
}

TEST(Agreement, NoticesFractionsThatLeaveLabelsAndVolumesAlone) {
  const Agreement agreement = agreement_with(result_of({0.75F, 0.75F}), result_of({0.875F, 0.625F}));
  EXPECT_EQ(agreement.labels_differing, 0);
  EXPECT_EQ(agreement.largest_volume_difference, 0);
  EXPECT_FALSE(agreement.is_close());
}

TEST(Agreement, BetweenDevicesLeavesOutTheChangesTheyShare) {
  EXPECT_EQ(labels_differing_between(with_tipped({1, 2, 3}), with_tipped({3, 4})), 3);
  Agreement cut_short = with_tipped({1, 2});
  cut_short.changes.pop_back();
  EXPECT_EQ(labels_differing_between(cut_short, with_tipped({})), std::nullopt);
}

TEST(Task, HashFollowsValuesSpacingAndMaskButNotVoxelType) {
  const auto hash = [](const Input& input) { return describe_task({}, input, {}).content_hash; };
  const Grid grid{{3, 1, 1}, {1, 1, 1}};
  const std::vector<float> floats{1, 2, 3};
  const std::vector<std::uint8_t> bytes{1, 2, 3};
  const std::vector<std::uint8_t> other{1, 2, 0};
  Input input(ImageView(floats.data(), grid));
  // Stored comparisons hold it, so it must never change.
  const std::string expected = "6a6ad4400d2e2515";
  EXPECT_EQ(hash(input), expected);
  EXPECT_EQ(hash(ImageView(bytes.data(), grid)), expected);
  EXPECT_NE(hash(ImageView(other.data(), grid)), expected);
  EXPECT_NE(hash(ImageView(floats.data(), Grid{{3, 1, 1}, {1, 1, 2}})), expected);
  input.mask = ImageView(other.data(), grid);
  EXPECT_NE(hash(input), expected);
}

}  // namespace
}  // namespace mixel::compare
