#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "model/brain.hpp"
#include "model/unpack.hpp"
#include "model/voxel_work.hpp"
#include "support/thread_pool.hpp"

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

TEST(Layout, PackingAndReadingBackGivesTheMaskedImageForAnyShapeAndRange) {
  std::mt19937 random(5);
  support::ThreadPool pool(2);
  for (int trial = 0; trial < 40; ++trial) {
    const Grid grid{{20 + random() % 50, 1 + random() % 40, 1 + random() % 40}};
    std::vector<float> image(grid.voxels());
    const std::size_t first_filled = random() % (image.size() / 2);
    for (std::size_t i = first_filled; i < image.size(); ++i)
      image[i] = random() % 4 == 0 ? 0 : 1 + random() % 1000;
    const Brain brain = gather_brain(ImageView(image.data(), grid), {}, {pool});
    EXPECT_EQ(brain.layout->mask_voxels, image.size() - std::ranges::count(image, 0.F));

    const VoxelMap unbiased = corrected_map(brain, 0, {});
    ASSERT_EQ(unbiased.to_vector(), image);
    const std::size_t first = random() % image.size();
    std::vector<float> part(random() % (image.size() - first));
    unbiased.read(first, part.size(), part.data());
    ASSERT_TRUE(std::equal(part.begin(), part.end(), image.begin() + first));
  }
}

TEST(Histogram, ResolvesTheBulkBesideWildValues) {
  std::vector<float> image(10000);
  std::iota(image.begin(), image.end(), 1.F);
  image[0] = -1e12F;
  image[9999] = 1e30F;
  support::ThreadPool pool(1);
  const Brain brain = gather_brain(ImageView(image.data(), {{100, 10, 10}}), {}, {pool});
  for (const double share : {0.02, 0.5, 0.98})
    EXPECT_NEAR(brain.histograms[0].quantile(share), 10000 * share, 40);
}

}  // namespace
}  // namespace mixel::model
