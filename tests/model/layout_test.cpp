#include <gmock/gmock.h>

#include <random>

#include "model/layout.hpp"
#include "model/voxel_work.hpp"

namespace mixel::model {
namespace {

TEST(Axis, CellsCoverItAndMirror) {
  for (int size = 1; size < 400; ++size) {
    const std::vector<int> edges = Axis{0, size}.cell_edges();
    ASSERT_EQ(edges.front(), 0);
    for (std::size_t i = 1; i < edges.size(); ++i) {
      ASSERT_EQ(edges[i], size - edges[edges.size() - 1 - i]) << size;
      ASSERT_THAT(edges[i] - edges[i - 1],
                  ::testing::AllOf(::testing::Gt(0), ::testing::Le(Axis::widest_cell)));
    }
  }
}

TEST(Thinning, VisitsEveryColumnOfABoxAlike) {
  constexpr std::size_t rows = 400;
  for (std::size_t columns = 1; columns <= 32; ++columns) {
    for (std::size_t column = 0; column < columns; ++column) {
      double visited = 0;
      for (std::size_t row = 0; row < rows; ++row) visited += is_visited(row * columns + column, 4) ? 1 : 0;
      EXPECT_NEAR(visited / rows, 0.25, 0.03) << column << " of " << columns;
    }
  }
}

TEST(Layout, FindsEachVoxelOfTheMaskAndKeepsTheStripsOfThoseThatAreExcluded) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 10; ++trial) {
    const Grid grid{{1 + random() % 70, 1 + random() % 20, 1 + random() % 20}};
    const auto for_each_voxel = [&](const auto& visit) {
      for (std::size_t i = 0; i < grid.voxels(); ++i)
        visit(int(i % grid.size[0]), int(i / grid.size[0] % grid.size[1]),
              int(i / grid.size[0] / grid.size[1]));
    };
    BitMask mask = BitMask::empty(grid);
    BitMask excluded = mask;
    EXPECT_EQ(lay_out(mask).mask_voxels, 0);
    for_each_voxel([&](int x, int y, int z) {
      const std::array voxel{model::Run{x, x + 1, y, z}};
      if (x >= 2 * trial && random() % 9 == 0) mask.flip(voxel);
      if (random() % 3 == 0) excluded.flip(voxel);
    });
    const Layout layout = lay_out(mask, &excluded);
    EXPECT_EQ(layout.strips.size(), mask.words.size() - std::ranges::count(mask.words, 0));
    std::size_t inside = 0;
    for_each_voxel([&](int x, int y, int z) {
      const std::int32_t strip = layout.strip_of(x, y, z);
      const bool found = strip != Layout::no_strip && layout.strips.at(strip).has(x % strip_voxels);
      ASSERT_EQ(found, mask.has(x, y, z) && !excluded.has(x, y, z));
      inside += found ? 1 : 0;
    });
    EXPECT_EQ(layout.mask_voxels, inside);
  }
}

}  // namespace
}  // namespace mixel::model
