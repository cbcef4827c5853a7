#include <algorithm>
#include <numeric>
#include <random>

#include "device/fixtures.hpp"

namespace mixel::device {
namespace {

TEST(Scheduler, RunsEachBlockOnceForAnyBudget) {
  on_each_device([](Session& session) {
    constexpr std::uint32_t blocks = 200000;
    std::mt19937 random(3);
    VisitCounter counter(session, blocks);
    std::vector<std::uint32_t> expected(blocks);
    for (const double chunk_ms : {4.0, 0.0, 0.2, 4.0, 0.0, 1e-6}) {
      session.set_chunk_ms(chunk_ms);
      const std::uint32_t first = random() % 1000;
      const std::uint32_t end = chunk_ms == 1e-6 ? 2000 : blocks - random() % 1000;
      Scheduler scheduler(session);
      counter.run(scheduler, first, end, chunk_ms == 0 ? 1 : 1 + random() % 40);
      counter.run(scheduler, end, end);
      for (std::uint32_t block = first; block < end; ++block) ++expected[block];

      const std::vector<Span> spans = scheduler.take_spans();
      double bytes = 0;
      for (const Span& span : spans) bytes += span.bytes;
      EXPECT_EQ(bytes, 8.0 * (end - first));
      EXPECT_TRUE(std::ranges::is_sorted(spans, {}, &Span::start));
      ASSERT_EQ(counter.visits(), expected) << chunk_ms;
    }
  });
}

TEST(Scheduler, CutsTransfersAndPlacesThemOnTheHostClock) {
  on_each_device([](Session& session) {
    std::vector<std::uint32_t> sent(2'000'003);
    std::iota(sent.begin(), sent.end(), 1);
    std::vector<std::uint32_t> received(sent.size() - 1);
    const Buffer buffer = session.allocate(4 * sent.size() + 12);

    const auto before = std::chrono::steady_clock::now();
    Scheduler scheduler(session);
    scheduler.write(buffer, 12, sent.data(), 4 * sent.size());
    scheduler.read(buffer, 16, received.data(), 4 * received.size(), "back");
    const std::vector<Span> spans = scheduler.take_spans();

    EXPECT_TRUE(std::equal(received.begin(), received.end(), sent.begin() + 1));
    ASSERT_GT(std::ranges::count(spans, "upload", &Span::name), 1);
    EXPECT_GT(std::ranges::count(spans, "back", &Span::name), 1);
    EXPECT_GE(spans.front().start, before);
    EXPECT_LE(spans.back().start, std::chrono::steady_clock::now());
    EXPECT_THAT(scheduler.take_spans(), ::testing::IsEmpty());
  });
}

TEST(Scheduler, RemembersCostsFromOneJobToTheNext) {
  on_each_device([](Session& session) {
    session.set_chunk_ms(1e6);
    VisitCounter counter(session, 16000);
    const auto launches = [&] {
      Scheduler scheduler(session);
      counter.run(scheduler, 0, 16000);
      return scheduler.take_spans().size();
    };
    EXPECT_GT(launches(), 1);
    launches();
    EXPECT_EQ(launches(), 1);
  });
}

TEST(Scheduler, PausesOnAGpuThatMayDriveADisplay) {
  const ScopedVariable faults("MIXEL_FAULTS", "display_gpu");
  int tested = 0;
  on_each_device([&](Session& session) {
    // NVIDIA's driver tells which cards drive one.
    if (!session.info().may_drive_display) return;
    ++tested;
    VisitCounter counter(session, 100);
    session.set_chunk_ms(1e-6);
    Scheduler scheduler(session);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 100; ++i) counter.run(scheduler, 0, 1);
    scheduler.finish();
    EXPECT_GE(std::chrono::steady_clock::now() - start, 99 * std::chrono::microseconds(250));
  });
  EXPECT_GT(tested, 0) << "no device could pose as a display's GPU; install PoCL";
}

TEST(Scheduler, ReportsATransferPastTheBuffer) {
  on_each_device([](Session& session) {
    const Buffer buffer = session.allocate(4);
    const double value = 0;
    Scheduler scheduler(session);
    EXPECT_THROW(scheduler.write(buffer, 0, &value, sizeof value), DeviceError);
  });
}

TEST(ChunkStatistics, CountsDeviceOperationsOnly) {
  std::vector<Span> spans(201);
  spans[0].duration_ms = 1000;
  for (std::size_t i = 1; i < spans.size(); ++i) {
    spans[i].kind = i % 2 == 0 ? Span::Kind::kernel : Span::Kind::transfer;
    spans[i].duration_ms = static_cast<double>(201 - i);
  }
  EXPECT_THAT(chunk_statistics(spans), ::testing::FieldsAre(200, 198, 200));
  EXPECT_THAT(chunk_statistics({}), ::testing::FieldsAre(0, 0, 0));
}

}  // namespace
}  // namespace mixel::device
