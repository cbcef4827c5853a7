// Threads, and engines and jobs that end in mid-run.
#include <optional>
#include <random>
#include <thread>

#include "guest/fixtures.hpp"

namespace mixel::guest {
namespace {

TEST(Lifetime, TwoEnginesOnTwoThreadsAgree) {
  const auto open_and_segment = [] { return Engine().segment(phantom().view()); };
  auto other = std::async(std::launch::async, open_and_segment);
  const Result result = open_and_segment();
  EXPECT_TRUE(identical(other.get(), result));
  EXPECT_GT(testing::mean_dice(result.labels, phantom().truth), 0.9);
}

TEST(Lifetime, JobsOnOneEngineTakeTurns) {
  Engine engine;
  const testing::Phantom other = testing::make_phantom({.size = {30, 28, 32}, .seed = 2});
  Job first = engine.start(phantom().view());
  Job second = engine.start(other.view());
  EXPECT_TRUE(identical(engine.segment(other.view()), second.get()));
  EXPECT_TRUE(identical(engine.segment(phantom().view()), first.get()));
}

TEST(Lifetime, AnEngineThatIsDestroyedCancelsItsJobs) {
  std::optional<Engine> engine(std::in_place);
  Job running = running_job(*engine);
  Job waiting = engine->start(phantom().view(), endless());
  engine.reset();
  EXPECT_THROW(running.get(), Cancelled);
  EXPECT_THROW(waiting.get(), Cancelled);
}

TEST(Lifetime, AJobFollowsItsEngineWhenThatMoves) {
  std::optional<Engine> first(std::in_place);
  std::promise<void> reached;
  std::promise<void> moved;
  const auto wait_for_the_move = [&](const Progress& progress) {
    if (progress.round != 1 || progress.stage == "done") return;
    reached.set_value();
    moved.get_future().wait();
  };
  Job job = first->start(phantom().view(), {}, {.on_progress = wait_for_the_move});
  reached.get_future().wait();
  Engine second = std::move(*first);
  first.reset();
  Job moved_job = std::move(job);
  moved.set_value();
  EXPECT_TRUE(identical(moved_job.get(), second.segment(phantom().view())));

  Job replaced = running_job(second);
  second = Engine({.device = "reference"});
  EXPECT_THROW(replaced.get(), Cancelled);
}

TEST(Lifetime, AJobThatIsDroppedStopsAloneAndLetsGoOfItsImage) {
  Engine engine;
  const Result expected = engine.segment(phantom().view());
  const CancelToken shared;
  {
    const std::vector<float> voxels = phantom().image;
    Job job = running_job(engine, shared);
    job = engine.start(ImageView(voxels.data(), phantom().grid), endless(), {.cancel = shared});
  }
  EXPECT_FALSE(shared.cancelled());
  EXPECT_TRUE(identical(engine.segment(phantom().view()), expected));
}

TEST(Lifetime, AWaitingJobIsCancelledWithoutItsTurn) {
  Engine engine;
  const CancelToken cancel;
  Job running = running_job(engine, cancel);
  Job waiting = engine.start(phantom().view());
  waiting.cancel();
  EXPECT_THROW(waiting.get(), Cancelled);
  EXPECT_FALSE(running.ready());
  cancel.cancel();
  EXPECT_THROW(running.get(), Cancelled);
  EXPECT_THROW(running.get(), Error);
}

TEST(Lifetime, CancellingAtAnyMomentLeavesTheEngineSound) {
  Engine engine({.chunk_ms = 0.2});
  const Result expected = engine.segment(phantom().view());
  std::mt19937 random(1);
  std::exponential_distribution<double> moment_ms(0.3);
  for (int i = 0; i < 20; ++i) {
    Job job = engine.start(phantom().view(), endless(), {.on_preview = [](const auto&) {}});
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(moment_ms(random)));
    job.cancel();
    EXPECT_THROW(job.get(), Cancelled);
  }
  EXPECT_TRUE(identical(engine.segment(phantom().view()), expected));
}

TEST(Lifetime, AJobThatWasMovedFromCancelsNothing) {
  Engine engine;
  std::promise<void> moved;
  const std::shared_future<void> gate = moved.get_future();
  Job first = engine.start(phantom().view(), {}, {.on_progress = [&](const Progress&) { gate.wait(); }});
  Job second = std::move(first);
  first.cancel();  // NOLINT(bugprone-use-after-move)
  first = std::move(second);
  second.cancel();  // NOLINT(bugprone-use-after-move)
  moved.set_value();
  EXPECT_THROW(second.get(), Error);
  EXPECT_EQ(first.get().labels.size(), phantom().truth.size());
}

}  // namespace
}  // namespace mixel::guest
