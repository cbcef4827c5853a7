#include "device/cost_model.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

namespace mixel::device {
namespace {

constexpr double budget = 4;

struct Chunk {
  std::size_t units;
  double ms;
};

/// One pass over `total` units on a simulated device, with an overhead for each launch.
std::vector<Chunk> simulate(CostModel& model, std::size_t total,
                            const std::function<double(std::size_t)>& unit_ms) {
  std::vector<Chunk> chunks;
  for (std::size_t done = 0; done < total;) {
    Chunk chunk{model.next_chunk(total - done, budget), 0.03};
    for (std::size_t i = 0; i < chunk.units; ++i) chunk.ms += unit_ms(done++);
    model.learn(chunk.units, chunk.ms, budget);
    chunks.push_back(chunk);
  }
  return chunks;
}

TEST(CostModel, StartsSmallAndAtMostDoubles) {
  CostModel model({.least_units = 2, .first_units = 4});
  const auto chunks = simulate(model, 100000, [](std::size_t) { return 1e-3; });
  EXPECT_LE(chunks.front().units, 4);
  for (std::size_t i = 1; i < chunks.size(); ++i) EXPECT_LE(chunks[i].units, 2 * chunks[i - 1].units);
  EXPECT_GT(chunks.back().ms, budget / 4);
}

TEST(CostModel, ShrinksAtOnceAndRecovers) {
  CostModel model({});
  simulate(model, 100000, [](std::size_t) { return 1e-3; });
  const std::size_t usual = model.next_chunk(1000000, budget);
  model.learn(usual, 40, budget);
  EXPECT_LE(model.next_chunk(1000000, budget), usual / 10);
  simulate(model, 100000, [](std::size_t) { return 1e-3; });
  EXPECT_GT(model.next_chunk(1000000, budget), usual * 9 / 10);
}

TEST(CostModel, KeepsWithinOneAndAHalfBudgetsWhenBlocksDifferThreefold) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 50; ++trial) {
    const std::size_t period = 100 + random() % 10000;
    const double cheap_ms = 1e-4 * static_cast<double>(1 + random() % 100);
    CostModel model({.least_units = 2, .first_units = 2});
    for (int pass = 0; pass < 3; ++pass) {
      const auto chunks =
          simulate(model, 20000, [&](std::size_t i) { return cheap_ms * (i / period % 2 == 1 ? 3 : 1); });
      ASSERT_LE(std::ranges::max(chunks, {}, &Chunk::ms).ms, 1.5 * budget) << trial;
      const double work_ms = 20000 * cheap_ms;
      if (pass > 0) {
        ASSERT_LT(0.03 * static_cast<double>(chunks.size()), 0.15 * work_ms) << trial;
      }
    }
  }
}

TEST(CostModel, FastDeviceSoonRunsWholeLaunchesWithoutWaiting) {
  CostModel model({.least_units = 132, .first_units = 1056, .ms_per_unit = 1e-4});
  const auto unit_ms = [](std::size_t) { return 1e-5; };
  EXPECT_LE(simulate(model, 8000, unit_ms).size(), 4);
  simulate(model, 8000, unit_ms);
  EXPECT_EQ(model.next_chunk(8000, budget), 8000);
  EXPECT_FALSE(model.is_ramping(8000, budget));
}

TEST(CostModel, SmallOperationsDoNotShrinkLargeOnes) {
  CostModel model({});
  simulate(model, 100000, [](std::size_t) { return 1e-3; });
  const std::size_t usual = model.next_chunk(1000000, budget);
  model.learn(1, 0.05, budget);
  EXPECT_EQ(model.next_chunk(1000000, budget), usual);
}

TEST(CostModel, LiftedBudgetTakesAllAndTinyBudgetStillAdvances) {
  const CostModel model({.least_units = 3, .ms_per_unit = 1});
  EXPECT_EQ(model.next_chunk(1000, 0), 1000);
  EXPECT_EQ(model.next_chunk(1000, 1e-9), 3);
  EXPECT_EQ(model.next_chunk(2, 1e-9), 2);
}

}  // namespace
}  // namespace mixel::device
