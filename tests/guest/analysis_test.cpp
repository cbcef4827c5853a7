// The whole pipeline under threads, cancelling and failing devices. Its stages hand work to other threads, so
// each way of leaving it early must wait for them.
#include <optional>
#include <random>
#include <stdexcept>

#include "guest/fixtures.hpp"
#include "mixel/corrections.hpp"

namespace mixel::guest {
namespace {

Result analyse_head(Engine& engine, const Control& control = {}) {
  return engine.analyse(head().view(), all_maps(), control);
}

/// It has several threads even on a machine of one core.
Engine threaded_engine() { return Engine({.threads = 3}); }

TEST(Analysis, ThatIsOpenServesTwoThreadsAndOutlivesItsEngine) {
  std::vector<std::uint8_t> codes(head().grid.voxels());
  codes.front() = codes[codes.size() / 2] = 17;
  const ImageView corrections(codes.data(), head().grid);
  OpenAnalysis open = [] {
    Engine engine = threaded_engine();
    return OpenAnalysis(engine, head().view(), all_maps());
  }();
  auto other = std::async(std::launch::async, [&] { return open.refit(corrections); });
  const Result result = open.refit(corrections);
  EXPECT_TRUE(identical_analyses(other.get(), result));
  EXPECT_EQ(result.anatomy.value().labels.front(), 17);
}

TEST(Analysis, TwoEnginesOnTwoThreadsAgreeAndTheResultsOutliveThem) {
  const auto open_and_analyse = [](unsigned threads) {
    return Engine({.threads = threads}).analyse(head().view(), all_maps());
  };
  auto other = std::async(std::launch::async, open_and_analyse, 1);
  const Result result = open_and_analyse(3);
  EXPECT_TRUE(identical_analyses(other.get(), result));
  EXPECT_TRUE(result.extracted);
  EXPECT_GT(testing::mean_dice(result.labels, head().tissues), 0.8);

  const auto same_twice = [&] { return bool(identical_analyses(result, result)); };
  auto reading = std::async(std::launch::async, same_twice);
  EXPECT_TRUE(same_twice() && reading.get()) << "maps may be read from several threads";
}

TEST(Analysis, JobsOfEveryKindTakeTurnsAndLeaveEarlierResultsAlone) {
  Engine engine = threaded_engine();
  const Result first = analyse_head(engine);
  const std::vector<float> grey = first.fractions[1].to_vector();
  const testing::MadeUpScan t2 =
      testing::make_scan({.contrast = Contrast::t2, .whole_head = true, .seed = 2});
  Input both = head().view();
  both.channels.push_back(t2.view());

  Job two_channels = engine.start_analysis(both, all_maps());
  Job again = engine.start_analysis(head().view(), all_maps());
  Job plain = engine.start(phantom().view());
  EXPECT_TRUE(choose_mask(engine, head().view(), MaskMode::by_image).extracted);
  EXPECT_TRUE(identical(plain.get(), engine.segment(phantom().view())));
  EXPECT_THAT(two_channels.get().contrasts, ::testing::ElementsAre(Contrast::t1, Contrast::t2));
  EXPECT_TRUE(identical_analyses(again.get(), first));
  EXPECT_TRUE(first.fractions[1].to_vector() == grey);
}

TEST(Analysis, StopsAtEachStageForACancelOrAThrowAndTheEngineStaysSound) {
  Engine engine = threaded_engine();
  std::vector<std::string> stages;
  const Result expected = analyse_head(
      engine, {.on_progress = [&](const Progress& progress) { stages.push_back(progress.stage); }});
  ASSERT_THAT(stages, ::testing::IsSupersetOf({"finding the brain", "registering", "naming structures"}));

  for (std::size_t stop = 0; stages[stop] != "done"; ++stop) {
    if (stop > 0 && stages[stop] == stages[stop - 1]) continue;
    SCOPED_TRACE(stages[stop]);
    const CancelToken cancel;
    const bool throws = stop % 2 == 0;
    std::size_t calls = 0;
    const auto on_progress = [&](const Progress&) {
      if (calls++ < stop) return;
      if (throws) throw std::out_of_range("the application's own");
      cancel.cancel();
    };
    if (throws) {
      EXPECT_THROW(analyse_head(engine, {.on_progress = on_progress}), std::out_of_range);
    } else {
      EXPECT_THROW(analyse_head(engine, {.on_progress = on_progress, .cancel = cancel}), Cancelled);
    }
    EXPECT_EQ(calls, stop + 1);
  }
  EXPECT_TRUE(identical_analyses(analyse_head(engine), expected));
}

TEST(Analysis, CancellingAtAnyMomentLeavesTheEngineSound) {
  Engine engine = threaded_engine();
  const Result expected = analyse_head(engine);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> moment_ms(0, analyse_head(engine).profile.solve_ms);
  for (int i = 0; i < 6; ++i) {
    Job job = engine.start_analysis(head().view(), {.model = endless()});
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(moment_ms(random)));
    job.cancel();
    EXPECT_THROW(job.get(), Cancelled);
  }
  EXPECT_TRUE(identical_analyses(analyse_head(engine), expected));
}

TEST(Analysis, AnEngineThatIsDestroyedCancelsItsJobs) {
  std::optional<Engine> engine = threaded_engine();
  Job running = running_analysis(*engine);
  Job waiting = engine->start_analysis(head().view());
  engine.reset();
  EXPECT_THROW(running.get(), Cancelled);
  EXPECT_THROW(waiting.get(), Cancelled);
}

TEST(Analysis, ALostDeviceThrowsAndTheEngineOutlivesIt) {
  // Without a budget, each run has the same operations.
  Engine engine({.chunk_ms = 0, .threads = 3});
  const Result expected = analyse_head(engine);
  const std::size_t operations = analyse_head(engine).profile.chunks.count;
  // The last few are the downloads, beside which other threads unpack.
  for (const std::size_t after :
       {std::size_t{0}, operations / 4, operations / 2, operations - 12, operations - 6, operations - 1}) {
    const std::string fault = (after % 2 == 0 ? "lost_after=" : "lost_waiting=") + std::to_string(after);
    const device::ScopedVariable faults("MIXEL_FAULTS", fault);
    EXPECT_THAT([&] { analyse_head(engine); }, device::throws_code<DeviceError>("device_reset")) << fault;
  }
  EXPECT_TRUE(identical_analyses(analyse_head(engine), expected));
}

TEST(Analysis, RefusedMemoryThrowsAndTheEngineOutlivesIt) {
  Engine engine = threaded_engine();
  // The engine has not run yet, so these strike as it first makes what it keeps for later runs.
  for (const char* fault : {"refuse_after=0", "refuse_after=3", "refuse_after=10", "refuse_after=25"}) {
    const device::ScopedVariable faults("MIXEL_FAULTS", fault);
    EXPECT_THAT([&] { analyse_head(engine); }, device::throws_code<DeviceError>("out_of_device_memory"))
        << fault;
  }
  EXPECT_TRUE(identical_analyses(analyse_head(engine), Engine().analyse(head().view(), all_maps())));
}

}  // namespace
}  // namespace mixel::guest
