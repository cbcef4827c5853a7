#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "image/blur.hpp"
#include "image/parts.hpp"
#include "image/threshold.hpp"
#include "image/trilinear.hpp"
#include "support/thread_pool.hpp"

namespace mixel::image {
namespace {

using Mask = std::vector<std::uint8_t>;

const Grid small_grid{{7, 6, 5}};

/// Each voxel's part among those of its own value, as the lowest index in it.
std::vector<std::size_t> parts_by_flooding(const Mask& mask) {
  std::vector<std::size_t> parts(mask.size());
  std::iota(parts.begin(), parts.end(), 0);
  for (std::size_t round = 0; round < mask.size(); ++round) {
    for (std::size_t i = 0; i < mask.size(); ++i) {
      for (const auto& [stride, size] : {std::pair<std::size_t, std::size_t>{1, 7}, {7, 6}, {42, 5}}) {
        if (i / stride % size > 0 && mask[i] == mask[i - stride])
          parts[i] = parts[i - stride] = std::min(parts[i], parts[i - stride]);
      }
    }
  }
  return parts;
}

Mask random_mask(unsigned percent, std::mt19937& random) {
  Mask mask(small_grid.voxels());
  for (std::uint8_t& voxel : mask) voxel = random() % 100 < percent ? 1 : 0;
  return mask;
}

TEST(Parts, TheLargestIsKeptWhole) {
  std::mt19937 random(1);
  for (unsigned percent = 0; percent < 60; percent += 5) {
    Mask mask = random_mask(percent, random);
    const std::vector<std::size_t> parts = parts_by_flooding(mask);
    std::vector<int> sizes(mask.size());
    for (std::size_t i = 0; i < mask.size(); ++i) sizes[parts[i]] += mask[i];
    const std::size_t largest = std::ranges::max_element(sizes) - sizes.begin();
    Mask expected = mask;
    for (std::size_t i = 0; i < mask.size(); ++i) expected[i] &= parts[i] == largest ? 1 : 0;
    keep_largest_part(mask, small_grid);
    EXPECT_EQ(mask, expected) << percent;
  }
}

TEST(Parts, OnlyHolesThatAreShutInAreFilled) {
  std::mt19937 random(2);
  for (unsigned percent = 50; percent <= 100; percent += 5) {
    Mask mask = random_mask(percent, random);
    const std::vector<std::size_t> parts = parts_by_flooding(mask);
    std::vector<bool> open(mask.size());
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (i % 7 % 6 == 0 || i / 7 % 6 % 5 == 0 || i / 42 % 4 == 0) open[parts[i]] = true;
    }
    Mask expected = mask;
    for (std::size_t i = 0; i < mask.size(); ++i) expected[i] |= open[parts[i]] ? 0 : 1;
    fill_holes(mask, small_grid);
    EXPECT_EQ(mask, expected) << percent;
  }
}

TEST(Blur, KeepsTheSumAndLeavesThickSlicesApart) {
  support::ThreadPool pool(1);
  Volume volume{{{7, 6, 5}, {1, 2, 6}}, std::vector<float>(small_grid.voxels())};
  constexpr std::size_t spot = 2 * 42 + 3 * 7 + 3;
  volume.values[spot] = 1;
  const std::vector<float> smooth = blurred(volume, 1, 2, {pool}).values;
  EXPECT_NEAR(std::reduce(smooth.begin(), smooth.end()), 1, 1e-5);
  EXPECT_GT(smooth[spot + 1], 2 * smooth[spot + 7]);
  EXPECT_GT(smooth[spot + 7], 0.01);
  EXPECT_LT(smooth[spot + 42], 1e-6);
}

TEST(Threshold, IsThatOfTheInterpolatedFieldWithinItsView) {
  support::ThreadPool pool(2);
  Volume field{grid_of({14, 12, 10},
                       Eigen::AngleAxisd(0.4, Vector(1, 2, 3).normalized()) * Affine(Eigen::Scaling(2.0)))};
  for_each_voxel(field.grid, [&](std::size_t, const Vector& place) {
    field.values.push_back(
        static_cast<float>(std::sin(place.x() / 7) + std::cos(place.y() / 5 + place.z() / 9)));
  });
  const Grid grid =
      grid_of({60, 35, 12}, Eigen::Translation3d(-5.03, -4.01, -3.02) * Eigen::Scaling(Vector(0.6, 1, 2.5)));
  const Mask mask = voxels_above(field, 0.3F, grid, {pool});
  const Affine to_cell = voxel_to_world(field.grid).inverse();
  for_each_voxel(grid, [&](std::size_t i, const Vector& place) {
    const Eigen::Array3d cell = to_cell * place;
    const bool seen = (cell > -0.5).all() && (cell < Eigen::Array3d(13.5, 11.5, 9.5)).all();
    ASSERT_EQ(mask[i] == 1, seen && Trilinear(field.grid).read(field.values.data(), point_of(cell)) > 0.3F)
        << i;
  });
  EXPECT_GT(std::ranges::count(mask, 1), 1000);
}

}  // namespace
}  // namespace mixel::image
