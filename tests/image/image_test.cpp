#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>

#include "image/resample.hpp"
#include "image/trilinear.hpp"
#include "image/volume.hpp"
#include "support/thread_pool.hpp"

namespace mixel::image {
namespace {

using testing::ElementsAre;
using testing::IsNan;

Affine shift(double x, double y = 0, double z = 0) { return Affine(Eigen::Translation3d(x, y, z)); }

Affine random_affine(std::mt19937& random) {
  std::uniform_real_distribution<double> any(-1, 1);
  const auto three = [&] { return Vector{any(random), any(random), any(random)}; };
  Affine affine = Affine::Identity();
  affine.translate(3 * three());
  affine.rotate(Eigen::AngleAxisd(3 * any(random), three().normalized()));
  affine.scale(three().array().exp().matrix().eval());
  return affine;
}

std::vector<float> resampled(const ImageView& source, const Grid& target, const Affine& motion,
                             Interpolation interpolation = Interpolation::linear,
                             const CancelToken& cancel = {}) {
  support::ThreadPool pool(2);
  return resample(source, target, motion, interpolation, -1, {pool, cancel});
}

Grid line_of(std::size_t voxels, double spacing = 1) { return {{voxels, 1, 1}, {spacing, 1, 1}}; }

TEST(Grids, SpacingKeepsTheVolumeUnderShear) {
  const Affine sheared = affine_of({{{2, 0, 0, 5}, {0, 1, 4, 6}, {0, 0, 3, 7}}});
  const Grid grid = grid_of({4, 5, 6}, sheared);
  EXPECT_THAT(grid.spacing_mm, ElementsAre(2, 1, 3));
  EXPECT_EQ(voxel_to_world(grid) * Vector(1, 1, 1), Vector(7, 11, 10));
  EXPECT_TRUE(is_usable(sheared));
  EXPECT_FALSE(is_usable(affine_of({{{1, 0, 1, 0}, {0, 1, 1, 0}, {0, 0, 0, 0}}})));
  EXPECT_FALSE(is_usable(shift(NAN)));
}

TEST(Grids, AreTheSameWithinRounding) {
  const Grid grid = grid_of({100, 100, 100}, shift(10));
  EXPECT_TRUE(same_grid(grid, grid_of(grid.size, shift(10.01))));
  EXPECT_FALSE(same_grid(grid, grid_of(grid.size, shift(10.5))));
  EXPECT_FALSE(same_grid(grid, grid_of({100, 100, 99}, shift(10))));
  EXPECT_FALSE(same_grid(grid, grid_of(grid.size, shift(10).scale(1.01))));
  EXPECT_TRUE(same_grid(grid, {grid.size, {1, 1, 1}}));
  EXPECT_FALSE(same_grid(grid, {grid.size, {1, 1, 2}}));
}

TEST(Resample, ReproducesARampBetweenAnyGrids) {
  std::mt19937 random(1);
  const Vector slope(1, -2, 0.5);
  const auto for_voxels = [](const Grid& grid, const auto& work) {
    const auto [width, height, depth] = grid.size;
    for (std::size_t i = 0; i < grid.voxels(); ++i) {
      const std::size_t z = i / width / height;
      work(i, voxel_to_world(grid) * Vector(i % width, i / width % height, z));
    }
  };
  int inside = 0;
  int outside = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const Grid from = grid_of({20, 21, 22}, random_affine(random) * shift(-10, -10, -10));
    const Grid to = grid_of({9, 8, 7}, random_affine(random) * shift(-4, -4, -4));
    const Affine motion = shift(1, 2, -1).rotate(Eigen::AngleAxisd(trial, Vector::UnitY()));
    std::vector<double> ramp(from.voxels());
    for_voxels(from, [&](std::size_t i, const Vector& world) { ramp[i] = slope.dot(world); });
    const std::vector<float> values = resampled({ramp.data(), from}, to, motion);
    const Affine to_source = voxel_to_world(from).inverse() * motion;
    const double reach = (to_source * voxel_to_world(to)).linear().cwiseAbs().rowwise().sum().maxCoeff() / 2;
    for_voxels(to, [&](std::size_t i, const Vector& world) {
      const Vector at = to_source * world;
      const double depth = std::min(at.minCoeff(), (Vector(19, 20, 21) - at).minCoeff());
      if (depth > reach) {
        ++inside;
        ASSERT_NEAR(values[i], slope.dot(motion * world), 2e-3);
      } else if (depth < -0.501) {
        ++outside;
        ASSERT_EQ(values[i], -1);
      }
    });
  }
  EXPECT_GT(inside, 1000);
  EXPECT_GT(outside, 1000);
}

TEST(Resample, CopiesExactlyOntoAFlippedObliqueGrid) {
  std::mt19937 random(2);
  const Affine oblique = random_affine(random);
  const Grid grid = grid_of({5, 6, 7}, oblique);
  std::vector<std::int16_t> voxels(grid.voxels());
  for (auto& voxel : voxels) voxel = static_cast<std::int16_t>(random() % 2 * random());
  const Affine flipped = (oblique * shift(4, 5, 6).scale(-1.0)).cast<float>().cast<double>();
  for (const auto interpolation : {Interpolation::nearest, Interpolation::linear}) {
    EXPECT_EQ(resampled({voxels.data(), grid}, grid_of(grid.size, flipped), shift(0), interpolation),
              std::vector<float>(voxels.rbegin(), voxels.rend()));
  }
}

TEST(Resample, SeesHalfAVoxelBeyondTheOuterCentres) {
  const std::uint8_t voxels[] = {10, 20};
  const ImageView source(voxels, line_of(2));
  EXPECT_THAT(resampled(source, line_of(6, 0.5), shift(-0.75)), ElementsAre(-1, 10, 12.5, 17.5, 20, -1));
  EXPECT_THAT(resampled(source, line_of(6, 0.5), shift(-0.75), Interpolation::nearest),
              ElementsAre(-1, 10, 10, 20, 20, -1));
}

TEST(Resample, AveragesAFinerSource) {
  const float stripes[] = {0, 9, 0, 0, 0, 3};
  EXPECT_THAT(resampled({stripes, line_of(6)}, line_of(2, 3), shift(1)), ElementsAre(3, 1));
  EXPECT_THAT(resampled({stripes + 1, line_of(1)}, line_of(1, 4), shift(0.01)), ElementsAre(9));
  EXPECT_THAT(resampled({stripes + 1, line_of(1)}, line_of(1, 40), shift(0)), ElementsAre(9));
}

TEST(Resample, KeepsAHoleAtItsSize) {
  const float voxels[] = {1, 2, NAN, 4, 5};
  const ImageView source(voxels, line_of(5));
  EXPECT_THAT(resampled(source, line_of(5), shift(0)), ElementsAre(1, 2, IsNan(), 4, 5));
  EXPECT_THAT(resampled(source, line_of(4), shift(0.25)), ElementsAre(1.25, 2, IsNan(), 4.25));
  EXPECT_THAT(resampled(source, line_of(1, 5), shift(2)), ElementsAre(3));
}

TEST(Resample, SeesNothingThroughAnAbsurdMotion) {
  const float voxel = 1;
  for (const double distance : {1e12, -1e300, std::nan("")}) {
    EXPECT_THAT(resampled({&voxel, line_of(1)}, line_of(2), shift(distance)), ElementsAre(-1, -1));
  }
}

TEST(Resample, CanBeCancelled) {
  const float voxel = 1;
  const CancelToken cancel;
  cancel.cancel();
  EXPECT_THROW(resampled({&voxel, line_of(1)}, line_of(1), shift(0), Interpolation::linear, cancel),
               Cancelled);
}

TEST(Trilinear, StaysInsideAVolumeThatIsOneVoxelThick) {
  for (unsigned thick_axes = 0; thick_axes < 8; ++thick_axes) {
    const Grid grid{{1 + (thick_axes & 1), 1 + (thick_axes >> 1 & 1), 1 + (thick_axes >> 2)}};
    std::vector<float> values(grid.voxels());
    std::iota(values.begin(), values.end(), 0.0F);
    const Trilinear between(grid);
    const Point centre(0.5F, 0.5F, 0.5F, 0);
    float total = 0;
    between.around(centre, [&](int i, float weight) { total += weight * values.at(i); });
    EXPECT_EQ(total, values.back() / 2);
    EXPECT_EQ(between.blend([&](int i) { return values.at(i); }, centre), values.back() / 2);
  }
}

}  // namespace
}  // namespace mixel::image
