#include "support/workers.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/pages.hpp"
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
  ThreadPool pool(4);
  const Workers workers{pool};
  // The calls nest deeper than the pool has threads.
  const std::function<int(int)> leaves = [&](int depth) {
    std::atomic<int> found = depth == 0 ? 1 : 0;
    workers.for_each(depth == 0 ? 0 : 2, [&](std::size_t) { found += leaves(depth - 1); });
    return found.load();
  };
  auto other = workers.start([&] { return leaves(9); });
  EXPECT_EQ(leaves(10), 1024);
  EXPECT_EQ(other.get(), 512);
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

TEST(Workers, StartWorkOnAnotherThreadOnlyIfTheJobHasSeveral) {
  for (const unsigned threads : {1U, 2U}) {
    ThreadPool pool(threads);
    const Workers workers{pool};
    EXPECT_EQ(workers.start([] { return std::this_thread::get_id(); }).get() == std::this_thread::get_id(),
              threads == 1);
    EXPECT_THROW(workers.start([] { throw std::range_error("started"); }).get(), std::range_error);
  }
}

TEST(Workers, ShareALoopAmongTheThreadsOfThePool) {
  ThreadPool pool(2);
  std::promise<void> second_ran;
  auto status = std::future_status::deferred;
  pool.for_each(2, [&](std::size_t i) {
    if (i == 0) status = second_ran.get_future().wait_for(std::chrono::seconds(20));
    if (i == 1) second_ran.set_value();
  });
  EXPECT_EQ(status, std::future_status::ready);
}

TEST(Pages, BeginOnAPageAndHoldAllTheBytesThatWereAskedFor) {
  ThreadPool pool(2);
  for (const std::size_t bytes : {std::size_t{1}, page_bytes + 1, (std::size_t{5} << 20) + 3}) {
    const auto memory = allocate_array<std::byte>(bytes);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory.get()) % page_bytes, 0) << bytes;
    const std::span all(memory.get(), bytes);
    std::ranges::fill(all, std::byte{7});
    touch(all.first(bytes - 1), {pool});
    EXPECT_EQ(all.back(), std::byte{7}) << bytes;
  }
}

}  // namespace
}  // namespace mixel::support
