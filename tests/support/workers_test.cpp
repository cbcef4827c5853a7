#include "support/workers.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <stdexcept>
#include <vector>

#include "support/page_stock.hpp"
#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::support {
namespace {

TEST(Workers, VisitEveryItemOnceOnAPoolThatIsReused) {
  for (const unsigned threads : {1U, 3U, 8U}) {
    ThreadPool pool(threads);
    for (std::size_t count = 0; count < 200; ++count) {
      std::vector<int> visits(count);
      Workers{pool}.for_ranges(count, 1 + count % 7, [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) ++visits[i];
      });
      ASSERT_THAT(visits, ::testing::Each(1)) << count << " items on " << threads << " threads";
    }
  }
}

TEST(Workers, ServeSeveralCallersAndCallsWithinCalls) {
  for (const std::chrono::microseconds vigil : {std::chrono::microseconds(), brief_vigil}) {
    ThreadPool pool(4, vigil);
    const Workers workers{pool};
    // Deeper than the pool has room for.
    const std::function<int(int)> leaves = [&](int depth) {
      std::atomic<int> found = depth == 0 ? 1 : 0;
      workers.for_each(depth == 0 ? 0 : 2, [&](std::size_t) { found += leaves(depth - 1); });
      return found.load();
    };
    auto other = workers.ahead([&] { return leaves(9); });
    EXPECT_EQ(leaves(10), 1024);
    EXPECT_EQ(other.get(), 512);
  }
}

TEST(Workers, PassOnAnExceptionAndStayUsable) {
  ThreadPool pool(4);
  const auto fail_at_ten = [](std::size_t i) {
    if (i == 10) throw std::range_error("ten");
  };
  EXPECT_THROW(pool.for_each(100, fail_at_ten), std::range_error);
  std::atomic<int> visits = 0;
  pool.for_each(100, [&](std::size_t) { ++visits; });
  EXPECT_EQ(visits, 100);
}

TEST(Workers, StopBetweenItemsWhenCancelled) {
  ThreadPool pool(1);
  const CancelToken parent;
  const Workers workers{pool, parent.child()};
  int visits = 0;
  const auto cancel_at_five = [&](std::size_t) {
    if (++visits == 5) parent.cancel();
  };
  EXPECT_THROW(workers.for_each(100, cancel_at_five), Cancelled);
  EXPECT_EQ(visits, 5);
}

TEST(PageStock, ServesLargeRequestsApartUntilItRunsOut) {
  stock_pages(3 * large_page_bytes);
  const auto first = allocate_pages(large_page_bytes + 1);
  const auto second = allocate_pages(large_page_bytes);
  EXPECT_EQ(static_cast<char*>(second.get()) - static_cast<char*>(first.get()),
            large_page_bytes + page_bytes);
  EXPECT_EQ(take_from_stock(large_page_bytes), nullptr);
  stock_pages(0);
  // Nothing else holds them now.
  EXPECT_EQ(first.use_count(), 2);
}

}  // namespace
}  // namespace mixel::support
