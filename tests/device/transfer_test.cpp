#include "compute/ferry.hpp"

#include <algorithm>
#include <random>

#include "compute/workspace.hpp"
#include "device/fixtures.hpp"
#include "support/platform.hpp"
#include "support/thread_pool.hpp"

namespace mixel::device {
namespace {

TEST(Ferry, CarriesAnyNumberOfBytesThereAndBack) {
  support::ThreadPool pool(3);
  on_each_device([&](Session& session) {
    const compute::Ferry ferry(session);
    std::mt19937 random(1);
    // Too few for it, one load, and several with a rest.
    for (const std::size_t count : {1000, 3 << 20, (10 << 20) + 13}) {
      std::vector<std::byte> sent(count);
      std::ranges::generate(sent, [&] { return std::byte(random()); });
      constexpr std::size_t skipped = 64;
      std::vector<std::byte> plainly(count);
      std::vector<std::byte> ferried(count - skipped);
      const Buffer buffer = session.allocate(count);
      Scheduler scheduler(session);
      ferry.write(scheduler, buffer, sent, {pool});
      scheduler.read(buffer, 0, plainly.data(), count);
      ferry.read(scheduler, buffer, skipped, ferried, {pool});
      scheduler.finish();
      EXPECT_TRUE(plainly == sent) << count;
      EXPECT_TRUE(std::ranges::equal(ferried, std::span(sent).subspan(skipped))) << count;
    }
  });
}

TEST(Workspace, KeepsAGpusStagingMemoryFromTheSecondRunOn) {
  const ScopedVariable faults("MIXEL_FAULTS", "display_gpu");
  on_each_device([](Session& session) {
    compute::Workspace workspace(session);
    const auto first = workspace.staging(0, 1000);
    const auto second = workspace.staging(0, 1000);
    EXPECT_NE(second, first);
    EXPECT_EQ(workspace.staging(0, 1100), second);
    EXPECT_NE(workspace.staging(1, 1000), second);
    EXPECT_NE(workspace.staging(0, 2000), second);
  });
}

TEST(Workspace, DoesWithoutPinnedMemoryThatTheDriverRefuses) {
  const ScopedVariable gpu("MIXEL_FAULTS", "display_gpu");
  support::ThreadPool pool(2);
  on_each_device([&](Session& session) {
    constexpr std::size_t count = 1 << 20;
    const Buffer buffer = session.allocate(count);
    const ScopedVariable refusing("MIXEL_FAULTS", "display_gpu,refuse_after=0");
    compute::Workspace workspace(session);
    const compute::Ferry ferry(session);
    Scheduler scheduler(session);
    for (const std::byte run : {std::byte{1}, std::byte{2}, std::byte{3}}) {
      const std::shared_ptr<void> staged = workspace.staging(0, count);
      const std::span sent(static_cast<std::byte*>(staged.get()), count);
      std::ranges::fill(sent, run);
      std::vector<std::byte> back(count);
      ferry.write(scheduler, buffer, sent, {pool});
      ferry.read(scheduler, buffer, 0, back, {pool});
      scheduler.finish();
      EXPECT_TRUE(std::ranges::equal(back, sent));
    }
  });
}

TEST(Workspace, NeverWritesToPagesThatAnEarlierRunLent) {
  support::ThreadPool pool(1);
  on_each_device([&](Session& session) {
    compute::Workspace workspace(session);
    const std::array<std::size_t, 1> bytes{sizeof(int)};
    const std::array lent{support::allocate_pages(sizeof(int))};
    int* const result = static_cast<int*>(lent[0].get());
    Scheduler scheduler(session);
    const std::array values{7, 8};
    workspace.reserve(bytes, {pool}, lent);
    scheduler.write(workspace[0], 0, values.data(), sizeof(int));
    scheduler.read(workspace[0], 0, result, sizeof(int));
    scheduler.finish();
    workspace.reserve(bytes, {pool});
    scheduler.write(workspace[0], 0, &values[1], sizeof(int));
    scheduler.finish();
    EXPECT_EQ(*result, 7);
  });
}

}  // namespace
}  // namespace mixel::device
