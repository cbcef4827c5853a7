#include "pipeline/clusters.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "pipeline/neighbourhood.hpp"
#include "support/thread_pool.hpp"

namespace mixel::pipeline {
namespace {

const Grid uneven = image::grid_of({9, 7, 5}, image::Affine(Eigen::Scaling(image::Vector(1, 2, 6))));

TEST(Growth, GoesAsFarAsEachVoxelAllowsAndNotThroughAWall) {
  const std::size_t seed = (2 * 7 + 3) * 9 + 4;
  std::vector<std::size_t> grown = grown_from(
      {seed}, uneven, [](std::size_t index) { return voxel_at(index, uneven)[0] == 2 ? 0.0F : 7.5F; });
  std::vector<std::size_t> expected;
  for (std::size_t index = 0; index < uneven.voxels(); ++index) {
    const auto [x, y, z] = voxel_at(index, uneven);
    if (x > 2 && std::abs(x - 4) + 2 * std::abs(y - 3) + 6 * std::abs(z - 2) < 8) expected.push_back(index);
  }
  std::ranges::sort(grown);
  EXPECT_EQ(grown, expected);
}

TEST(Specks, AreMeasuredInCubicMillimetresAndDoNotJoinAcrossRows) {
  EXPECT_EQ(without_specks({8, 9, 30, 31}, uneven, 20), (std::vector<std::size_t>{30, 31}));
}

TEST(Shell, PairsOppositeDirectionsAndStaysInTheGrid) {
  std::vector<float> ramp(uneven.voxels());
  for (std::size_t index = 0; index < ramp.size(); ++index) ramp[index] = static_cast<float>(index);
  const Shell shell(uneven, 3);
  const std::size_t centre = (2 * 7 + 3) * 9 + 4;
  const Shell::Values around = shell.read(ramp, centre);
  EXPECT_TRUE((around + around.reverse() == 2 * ramp[centre]).all());
  EXPECT_TRUE((around != ramp[centre]).all());
  EXPECT_EQ(shell.read(ramp, 0).minCoeff(), 0);
  EXPECT_EQ(shell.read(ramp, ramp.size() - 1).maxCoeff(), ramp.back());
}

TEST(Smoothing, KeepsTheSumAndLeavesThickSlicesApart) {
  support::ThreadPool pool(1);
  std::mt19937 random(1);
  image::Volume volume{uneven, std::vector<float>(uneven.voxels())};
  const auto plane = [](image::Volume& of, int z) {
    return Eigen::Map<Eigen::ArrayXf>(&of.values[z * 63UL], 63);
  };
  for (float& value : plane(volume, 2)) value = std::uniform_real_distribution<float>()(random);
  image::Volume smooth = smoothed(volume, 0.7, {pool, {}});
  EXPECT_NEAR(plane(smooth, 2).sum(), plane(volume, 2).sum(), 1e-3);
  EXPECT_LT(plane(smooth, 2).square().sum(), 0.95 * plane(volume, 2).square().sum());
  EXPECT_LT(plane(smooth, 1).maxCoeff(), 1e-6);
}

}  // namespace
}  // namespace mixel::pipeline
