#include "mixel-view/voxel_axes.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace mixel::view {
namespace {

constexpr std::array spacing{0.5, 1.0, 4.0};

/// `order` holds the world axis of each stored one.
void expect_steps_along_world_axes(const io::Affine& affine, const std::array<int, 3>& order) {
  const io::Geometry geometry({4, 5, 6}, affine);
  const VoxelAxes voxel_axes(geometry);
  const Place place{1, 2, 1};
  const auto [i, j, k] = voxel_axes.index(place);
  EXPECT_EQ(voxel_axes.offset(place), i + 4U * j + 20U * k);
  for (int stored = 0; stored < 3; ++stored) {
    const int axis = order[stored];
    Place next = place;
    ++next[axis];
    EXPECT_NEAR(voxel_axes.world_mm(next)[axis] - voxel_axes.world_mm(place)[axis], spacing[stored], 1e-9);
    EXPECT_EQ(voxel_axes.spacing_mm(axis), geometry.grid().spacing_mm[stored]);
    EXPECT_EQ(voxel_axes.offset(next), voxel_axes.offset(place) + voxel_axes.stride(axis));
  }
}

TEST(VoxelAxes, FollowsTheWorldInAll48Orientations) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> tilt(-0.3, 0.3);
  std::array order{0, 1, 2};
  do {
    for (int flips = 0; flips < 8; ++flips) {
      io::Affine affine{};
      for (int stored = 0; stored < 3; ++stored) {
        for (auto& row : affine) row[stored] = tilt(random) * spacing[stored];
        affine[order[stored]][stored] = (flips >> stored & 1 ? -1 : 1) * spacing[stored];
      }
      expect_steps_along_world_axes(affine, order);
    }
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace
}  // namespace mixel::view
