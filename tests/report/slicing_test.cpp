#include "report/slicing.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

namespace mixel::report {
namespace {

using Triple = std::array<int, 3>;

constexpr Triple world_size{30, 21, 12};
constexpr std::array world_spacing{2.0, 3.0, 5.0};

/// A volume whose voxels hold their own place along R, A and S, stored in the given order and directions.
struct Stored {
  Stored(const Triple& world_axis, int flips) {
    std::array<std::size_t, 3> size{};
    io::Affine affine{};
    for (int v = 0; v < 3; ++v) {
      const int w = world_axis[v];
      const bool flipped = (flips >> v & 1) != 0;
      size[v] = world_size[w];
      affine[w][v] = flipped ? -world_spacing[w] : world_spacing[w];
      affine[w][3] = flipped ? world_spacing[w] * (world_size[w] - 1) : 0;
    }
    geometry = {size, affine};
    for (std::size_t i = 0; i < geometry.grid().voxels(); ++i) {
      const std::array index{i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
      Triple place{};
      for (int v = 0; v < 3; ++v)
        place[world_axis[v]] = (flips >> v & 1) != 0 ? size[v] - 1 - index[v] : index[v];
      places.push_back(place);
      labels.push_back(place[0] >= 8 && place[0] <= 17 && place[1] >= 2 && place[2] <= 8 ? 1 : 0);
    }
  }

  std::vector<Triple> picture(const Slice& slice) const {
    return gather<Triple>(slice, places.data(), std::identity{});
  }

  io::Geometry geometry;
  std::vector<Triple> places;
  std::vector<std::uint8_t> labels;
};

TEST(Slicer, ShowsRightOnTheRightAndSuperiorOrAnteriorOnTop) {
  const Stored volume({0, 1, 2}, 0);
  const Slicer slicer(volume.geometry, volume.labels);
  for (const auto& [plane, across, up] :
       {std::tuple{Plane::axial, 0, 1}, {Plane::coronal, 0, 2}, {Plane::sagittal, 1, 2}}) {
    const Slice slice = slicer.slices(plane, 1, 256).at(0);
    const std::vector<Triple> picture = volume.picture(slice);
    EXPECT_EQ(picture[1][across], picture[0][across] + 1);
    EXPECT_EQ(picture[slice.width][up], picture[0][up] - 1);
    EXPECT_EQ(slice.pixel_width_mm, world_spacing[across]);
    EXPECT_EQ(slice.pixel_height_mm, world_spacing[up]);
    const int normal = 3 - across - up;
    EXPECT_DOUBLE_EQ(slice.position_mm, picture[0][normal] * world_spacing[normal]);
  }
}

TEST(Slicer, CropsToTheBrainWithAMargin) {
  const Stored volume({0, 1, 2}, 0);
  const auto picture =
      volume.picture(Slicer(volume.geometry, volume.labels).slices(Plane::axial, 1, 256).at(0));
  EXPECT_EQ(picture.front()[0], 8 - 5);
  EXPECT_EQ(picture.back()[0], 17 + 5);
}

TEST(Slicer, GivesTheSamePicturesForAllStorageOrders) {
  const Stored plain({0, 1, 2}, 0);
  Triple order{0, 1, 2};
  do {
    for (int flips = 0; flips < 8; ++flips) {
      const Stored other(order, flips);
      for (const auto& [plane, max_pixels] :
           {std::pair{Plane::axial, 256}, {Plane::coronal, 7}, {Plane::sagittal, 10}}) {
        const auto expected = Slicer(plain.geometry, plain.labels).slices(plane, 4, max_pixels);
        const auto found = Slicer(other.geometry, other.labels).slices(plane, 4, max_pixels);
        ASSERT_EQ(found.size(), 4);
        for (std::size_t i = 0; i < found.size(); ++i) {
          EXPECT_LE(std::max(found[i].width, found[i].height), max_pixels);
          EXPECT_EQ(other.picture(found[i]), plain.picture(expected[i]));
          EXPECT_NEAR(found[i].position_mm, expected[i].position_mm, 1e-9);
        }
      }
    }
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace
}  // namespace mixel::report
