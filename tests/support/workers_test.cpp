#include "support/workers.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/page_reuse.hpp"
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

TEST(Workers, BeginInOrderOnAPoolOfTheirOwn) {
  constexpr unsigned threads = 4;
  std::atomic<std::size_t> begun = 0;
  parallel_for(400, threads, [&](std::size_t i) {
    EXPECT_LT(i, begun++ + threads);
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  });
  EXPECT_EQ(begun, 400);
}

TEST(Workers, DoWorkAheadOnceOrNever) {
  for (const unsigned threads : {1U, 2U, 5U}) {
    ThreadPool pool(threads);
    const Workers workers{pool};
    for (int trial = 0; trial < 300; ++trial) {
      std::atomic<int> begun = 0;
      std::atomic<int> ended = 0;
      const auto work = [&] {
        ++begun;
        workers.for_each(3, [](std::size_t) { std::this_thread::yield(); });
        return ++ended;
      };
      auto wanted = workers.ahead([] { return 7; });
      auto failing = workers.ahead([] { throw std::range_error("ahead"); });
      workers.ahead(work).wait();
      ASSERT_EQ(ended, 1);
      {
        [[maybe_unused]] const auto dropped = workers.ahead(work);
        workers.for_each(trial % 9, [](std::size_t) { std::this_thread::yield(); });
      }
      const int before = ended;
      ASSERT_EQ(wanted.get(), 7);
      ASSERT_THROW(failing.get(), std::range_error);
      ASSERT_EQ(begun, before);
    }
  }
}

TEST(Workers, LeaveWorkAheadToAFewThreadsWhoseHeapsThenGrow) {
  ThreadPool pool(12);
  std::set<std::thread::id> threads;
  for (int trial = 0; trial < 200; ++trial) {
    std::promise<void> begun;
    auto thread = Workers{pool}.ahead([&] {
      begun.set_value();
      return std::this_thread::get_id();
    });
    begun.get_future().wait();
    threads.insert(thread.get());
  }
  EXPECT_LE(threads.size(), 4);
}

TEST(Workers, HelpWithTheWorkThatTheyWaitFor) {
  ThreadPool pool(2);
  const Workers workers{pool};
  std::promise<void> begun;
  std::promise<void> helped;
  auto outcome = workers.ahead([&] {
    begun.set_value();
    auto status = std::future_status::deferred;
    workers.side_by_side({[&] { status = helped.get_future().wait_for(std::chrono::seconds(20)); },
                          [&] { helped.set_value(); }});
    return status;
  });
  begun.get_future().wait();
  EXPECT_EQ(outcome.get(), std::future_status::ready);
}

TEST(PageReuse, KeepsTheLatestBlocksForRequestsOfAboutTheirSize) {
  const PageReuse reuse(5 * large_page_bytes);
  const auto marked = [](std::size_t pages, char mark) {
    auto* const memory = static_cast<char*>(take_pages(pages * large_page_bytes));
    memory[0] = memory[pages * large_page_bytes - 1] = mark;
    return memory;
  };
  const std::array blocks{marked(3, 'a'), marked(3, 'b'), marked(2, 'c')};
  for (char* const block : blocks) give_back_pages(block);
  give_back_pages(marked(6, 'z'));
  // Too small for the one, too large for the other.
  const std::array others{marked(1, 'd'), marked(4, 'e')};
  for (const char* const other : others) EXPECT_TRUE(other != blocks[1] && other != blocks[2]);
  const std::array again{take_pages(2 * large_page_bytes - 1), take_pages(2 * large_page_bytes)};
  EXPECT_THAT(again, ::testing::ElementsAre(blocks[2], blocks[1]));
  EXPECT_EQ(*static_cast<char*>(again[1]), 'b');
  for (void* const block : again) give_back_pages(block);
  for (char* const block : others) give_back_pages(block);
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
