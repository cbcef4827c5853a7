#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "extraction/bias.hpp"
#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"
#include "extraction/resample.hpp"

namespace mixel::extraction {
namespace {

long long cost_of(const CutCosts& costs, const Region& inside) {
  long long cost = 0;
  for (int i = 0; i < inside.cells(); ++i) {
    if (inside[i]) cost -= costs.preference[i];
    for (int axis = 0; axis < 3; ++axis) {
      const int next = i + inside.box.stride(axis);
      if (next < inside.cells() && inside[i] != inside[next]) cost += costs.bond[axis][i];
    }
  }
  return cost;
}

TEST(MinimumCut, IsTheSmallestOfTheCheapestDivisions) {
  std::mt19937 random(5);
  const Box box{{}, {5, 4, 4}};
  std::vector<int> free;
  box.grown(-1).for_each([&](int, const Cell& cell) { free.push_back(box.index(cell)); });
  for (int trial = 0; trial < 60; ++trial) {
    CutCosts costs{tabulate<std::int32_t>(box, [&](int) { return static_cast<int>(random() % 41) - 10; }),
                   {}};
    for (auto& bond : costs.bond) bond = tabulate<std::int16_t>(box, [&](int) { return random() % 8; });
    Region best(box);
    long long least = 0;
    // A subset comes before all that contain it.
    for (unsigned members = 1; members < 1U << free.size(); ++members) {
      Region inside(box);
      for (std::size_t k = 0; k < free.size(); ++k) inside[free[k]] = (members >> k) & 1U;
      if (const long long cost = cost_of(costs, inside); cost < least) {
        least = cost;
        best = inside;
      }
    }
    EXPECT_EQ(minimum_cut(costs).values, best.values) << "trial " << trial;
  }
}

TEST(Morphology, DistancesMatchAnExhaustiveSearch) {
  std::mt19937 random(6);
  const Box box{{-3, 2, 0}, {17, 9, 12}};
  const Region region = where(box, [&](int) { return random() % 200 == 0; });
  const Field distance = distance_to(region, 9);
  const Region grown = dilated(region, 9);
  box.for_each([&](int i, const Cell& from) {
    double nearest = std::numeric_limits<double>::max();
    box.for_each([&](int j, const Cell& to) {
      if (region[j])
        nearest = std::min(nearest, cell_mm * std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
    });
    EXPECT_EQ(grown[i], nearest <= 9);
    if (nearest <= 9)
      EXPECT_NEAR(distance[i], nearest, 1e-5);
    else
      EXPECT_GT(distance[i], 9);
  });
}

TEST(Morphology, FillsOnlyWhatIsShutIn) {
  const Box box{{}, {5, 5, 5}};
  const Region solid(box, 1);
  Region shell = solid - reframed(Region(box.grown(-1), 1), box);
  EXPECT_EQ(filled(shell).values, solid.values);
  shell[box.index({0, 2, 2})] = 0;
  EXPECT_EQ(filled(shell).values, shell.values);
}

TEST(Morphology, PartsDoNotJoinAcrossTheEndsOfRows) {
  const Region region = region_of({{}, {4, 2, 1}}, {3, 4, 5});
  EXPECT_THAT(components(region), testing::ElementsAre(std::vector{4, 5}, std::vector{3}));
}

TEST(Resampling, KeepsARampInPlace) {
  for (const double spacing : {0.7, 1.0, 2.0, 3.3}) {
    const Grid grid{{61, 1, 1}, {spacing, 1, 1}};
    std::vector<double> millimetres(61);
    for (int i = 0; i < 61; ++i) millimetres[i] = 150 + (i - 30) * spacing;
    const Field cells = to_cells({millimetres.data(), grid}, {.bright = 100}, 1);
    for (int i = 1; i + 1 < cells.cells(); ++i)
      EXPECT_NEAR(100 * cells[i], 150 + cell_mm * (i - (cells.cells() - 1) / 2.0), 0.05) << spacing;
  }
}

TEST(BiasField, FollowsTheBrighterOfTwoTissues) {
  std::mt19937 random(7);
  const Box box{{}, {50, 60, 50}};
  const Field tissue = tabulate<float>(box, [&](int) { return random() % 3 == 0 ? 0.7 : 1; });
  Field image(box);
  box.for_each([&](int i, const Cell& cell) {
    image[i] =
        tissue[i] * static_cast<float>(3 * std::exp(cell[0] / 80.0 + std::pow((cell[1] - 20) / 70.0, 2)));
  });
  const Field flat = without_bias(image, Region(box, 1));
  float worst = 0;
  for (int i = 0; i < box.cells(); ++i) worst = std::max(worst, std::abs(flat[i] / tissue[i] - 1));
  EXPECT_LT(worst, 0.03);
}

}  // namespace
}  // namespace mixel::extraction
