#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "extraction/bias.hpp"
#include "extraction/brightest_way.hpp"
#include "extraction/min_cut.hpp"
#include "extraction/morphology.hpp"
#include "extraction/quantiles.hpp"
#include "extraction/resample.hpp"
#include "support/thread_pool.hpp"

namespace mixel::extraction {
namespace {

Region region_of(const Box& box, const std::vector<int>& indices) {
  return where(box, [&](int i) { return std::ranges::count(indices, i) > 0; });
}

/// Rows of under one word to over two, and planes for several slabs.
Box random_box(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  return {{below(9) - 4, below(9) - 4, below(9) - 4},
          {std::array{1, 7, 63, 64, 65, 131}[below(6)], 1 + below(7), 1 + below(19)}};
}

long long cost_of(const CutCosts& costs, const Region& region) {
  long long cost = 0;
  const Field inside = as_field(region);
  for (int i = 0; i < inside.cells(); ++i) {
    if (inside[i] == 1) cost -= costs.preference[i];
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
      for (std::size_t k = 0; k < free.size(); ++k) {
        const auto [x, y, z] = box.cell(free[k]);
        if ((members >> k & 1U) != 0) inside.add({x, x + 1, y, z});
      }
      if (const long long cost = cost_of(costs, inside); cost < least) {
        least = cost;
        best = inside;
      }
    }
    EXPECT_EQ(minimum_cut(costs), best) << "trial " << trial;
  }
}

TEST(MinimumCut, DoesNotDependOnWhereTheSlabsMeet) {
  std::mt19937 random(8);
  support::ThreadPool pool(3);
  const support::Workers workers{pool};
  // Turned, its slabs meet across another axis.
  const Box tall{{}, {4, 12, 37}};
  const Box flat{{}, {37, 12, 4}};
  const auto in_tall = [&](int i) { return tall.index({flat.cell(i)[2], flat.cell(i)[1], flat.cell(i)[0]}); };
  for (int trial = 0; trial < 20; ++trial) {
    CutCosts costs{tabulate<std::int32_t>(tall, [&](int) { return static_cast<int>(random() % 61) - 20; }),
                   {}};
    for (auto& bond : costs.bond) bond = tabulate<std::int16_t>(tall, [&](int) { return random() % 12; });
    const Crew crew(workers);
    CutCosts turned{tabulate<std::int32_t>(flat, [&](int i) { return costs.preference[in_tall(i)]; }), {}};
    for (int axis = 0; axis < 3; ++axis)
      turned.bond[axis] =
          tabulate<std::int16_t>(flat, [&](int i) { return costs.bond[2 - axis][in_tall(i)]; });
    const Region inside = minimum_cut(costs);
    EXPECT_GT(count(inside), 50);
    EXPECT_EQ(minimum_cut(turned), where(flat, [&](int i) { return inside.has(tall.cell(in_tall(i))); }));
  }
}

TEST(Region, KeepsItsCellsOnAnotherBlock) {
  std::mt19937 random(9);
  for (int trial = 0; trial < 60; ++trial) {
    const Box from = random_box(random);
    const Box to = random_box(random);
    const Region region = where(from, [&](int) { return random() % 2; });
    const auto nearest = [&](int i) { return from.nearest(to.cell(i)); };
    EXPECT_EQ(extended(region, to), where(to, [&](int i) { return region.has(nearest(i)); }));
    EXPECT_EQ(as_field(extended(region, to)).values, extended(as_field(region), to).values);
    EXPECT_EQ(reframed(region, to),
              where(to, [&](int i) { return nearest(i) == to.cell(i) && region.has(nearest(i)); }));
    EXPECT_EQ(count(reframed(region, bounds(region))), count(region));
    EXPECT_EQ(count(region) + count(complement(region)), from.cells());
  }
}

TEST(Morphology, GrowsAsFarAsTheDistancesSay) {
  std::mt19937 random(10);
  for (int trial = 0; trial < 60; ++trial) {
    const Box box = random_box(random);
    const Region region = where(box, [&](int) { return random() % 400 == 0; });
    const float radius_mm = 1 + static_cast<float>(random() % 57) / 2;
    const Field distance = distance_to(region, 30);
    EXPECT_EQ(dilated(region, radius_mm), where(box, [&](int i) { return distance[i] <= radius_mm; }))
        << radius_mm;
  }
}

TEST(Morphology, JoinsWhatRepeatedGrowingReaches) {
  std::mt19937 random(11);
  for (int trial = 0; trial < 40; ++trial) {
    const Box box = random_box(random);
    const Region region = where(box, [&](int) { return random() % 5 < 2; });
    const Region seeds = where(box, [&](int) { return random() % 90 == 0; });
    Region reached = seeds & region;
    for (int before = 0; std::exchange(before, count(reached)) != count(reached);)
      reached = dilated(reached, cell_mm) & region;
    EXPECT_EQ(connected_to(region, seeds), reached);
  }
}

TEST(BrightestWay, IsAsBrightAsTheLevelAtWhichACellJoinsTheStarts) {
  std::mt19937 random(13);
  // Long enough for ways that only the flood finds.
  const Box box{{}, {90, 8, 7}};
  const Field image = tabulate<float>(box, [&](int) { return (random() % way_levels + 0.5) / way_levels; });
  const Region allowed = reframed(Region(box.grown(-1), true), box);
  const Region starts = region_of(box, {box.index({2, 3, 3})});
  const Volume<std::uint8_t> way = brightest_way(image, starts, allowed);
  EXPECT_GT(way[box.index({88, 3, 3})] + way[box.index({88, 4, 3})], 0);
  for (int level = 1; level <= way_levels; ++level) {
    const Region lit = allowed & where(box, [&](int i) { return way_levels * image[i] >= float(level); });
    EXPECT_EQ(where(box, [&](int i) { return way[i] >= level; }), connected_to(lit | starts, starts))
        << level;
  }
}

TEST(Quantiles, AreThoseOfTheRegionAlone) {
  const Box box{{}, {100, 10, 10}};
  const Field rising = tabulate<float>(box, [](int i) { return i / 1000.0 - 3; });
  const Quantiles upper(rising, where(box, [](int i) { return i >= 1999; }));
  for (const double share : {0.0, 0.125, 0.5, 1.0})
    EXPECT_EQ(upper.at(share), rising[1999 + int(8000 * share)]);
  EXPECT_EQ(Quantiles(rising, Region(box)).at(0.5), 0);
}

TEST(Morphology, DistancesMatchAnExhaustiveSearch) {
  std::mt19937 random(6);
  const Box box{{-3, 2, 0}, {17, 9, 12}};
  const Region region = where(box, [&](int) { return random() % 200 == 0; });
  const Field distance = distance_to(region, 9);
  const Region grown = dilated(region, 9);
  box.for_each([&](int i, const Cell& from) {
    double nearest = std::numeric_limits<double>::max();
    box.for_each([&](int, const Cell& to) {
      if (region.has(to))
        nearest = std::min(nearest, cell_mm * std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
    });
    EXPECT_EQ(grown.has(from), nearest <= 9);
    if (nearest <= 9)
      EXPECT_NEAR(distance[i], nearest, 1e-5);
    else
      EXPECT_GT(distance[i], 9);
  });
}

TEST(Morphology, FillsOnlyWhatIsShutIn) {
  const Box box{{}, {5, 5, 5}};
  const Region solid(box, true);
  Region shell = solid - reframed(Region(box.grown(-1), true), box);
  EXPECT_EQ(filled(shell), solid);
  shell = shell - region_of(box, {box.index({0, 2, 2})});
  EXPECT_EQ(filled(shell), shell);
}

TEST(Morphology, PartsDoNotJoinAcrossTheEndsOfRows) {
  const Region region = region_of({{}, {4, 2, 1}}, {3, 4, 5});
  EXPECT_THAT(Parts(region).largest(),
              testing::ElementsAre(testing::Field(&Part::cells, 2), testing::Field(&Part::cells, 1)));
  EXPECT_EQ(largest_component(region), region_of(region.box, {4, 5}));
}

TEST(Resampling, KeepsARampInPlace) {
  for (const double spacing : {0.7, 1.0, 2.0, 3.3}) {
    const Grid grid{{61, 1, 1}, {spacing, 1, 1}};
    std::vector<double> millimetres(61);
    for (int i = 0; i < 61; ++i) millimetres[i] = 150 + (i - 30) * spacing;
    const Field cells = to_cells({millimetres.data(), grid}, {.bright = 100});
    for (int i = 1; i + 1 < cells.cells(); ++i)
      EXPECT_NEAR(100 * cells[i], 150 + cell_mm * (i - (cells.cells() - 1) / 2.0), 0.05) << spacing;
  }
}

TEST(Resampling, GivesTheSameMaskFromASmallerBlock) {
  std::mt19937 random(12);
  for (const double spacing : {0.4, 0.9, 2.0, 3.3}) {
    const Grid grid{{std::size_t(60 / spacing), 20, 9}, {spacing, 1.1, 3}};
    const Box view = field_of_view(grid);
    const Field inner = tabulate<float>(view.grown(-2), [&](int) { return random() % 4 == 0 ? 0.1 : 0.8; });
    const Region in_block = reframed(Region(inner.box, true), view);
    const Field whole = tabulate<float>(
        view, [&](int i) { return in_block.has(view.cell(i)) ? inner[inner.box.index(view.cell(i))] : 0; });
    const std::vector<std::uint8_t> mask = to_voxels(inner, grid);
    EXPECT_GT(std::ranges::count(mask, 1), 100);
    EXPECT_TRUE(mask == to_voxels(whole, grid)) << spacing;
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
  const Field flat = without_bias(image, Region(box, true));
  float worst = 0;
  for (int i = 0; i < box.cells(); ++i) worst = std::max(worst, std::abs(flat[i] / tissue[i] - 1));
  EXPECT_LT(worst, 0.03);
}

}  // namespace
}  // namespace mixel::extraction
