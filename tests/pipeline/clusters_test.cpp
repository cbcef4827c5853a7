#include "pipeline/clusters.hpp"

#include <gtest/gtest.h>

#include "image/affine.hpp"

namespace mixel::pipeline {
namespace {

const Grid uneven = image::grid_of({9, 7, 5}, image::Affine(Eigen::Scaling(image::Vector(1, 2, 6))));

TEST(Clusters, DoNotJoinAcrossTheEndsOfRows) {
  EXPECT_EQ(clusters_of({8, 9, 30, 31}, uneven, Touching::by_corners),
            (std::vector<Cluster>{{8}, {9}, {30, 31}}));
}

TEST(Clusters, JoinAcrossCornersAndThickSlicesOnlyIfAsked) {
  // The second is in the next row, the third at its corner, and the last in the next slice.
  const std::vector<std::size_t> voxels{0, 9, 19, 63};
  EXPECT_EQ(clusters_of(voxels, uneven, Touching::in_thin_steps), (std::vector<Cluster>{{0, 9}, {19}, {63}}));
  EXPECT_EQ(clusters_of(voxels, uneven, Touching::by_corners).size(), 1);
}

}  // namespace
}  // namespace mixel::pipeline
