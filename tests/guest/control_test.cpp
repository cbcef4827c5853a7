// Following and steering a run.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <thread>

#include "guest/fixtures.hpp"

namespace mixel::guest {
namespace {

TEST(Steering, ProgressRisesToOneAndPreviewsChangeNothing) {
  Engine engine;
  std::vector<double> done;
  std::vector<std::vector<std::uint8_t>> previews;
  const Result watched = engine.segment(
      phantom().view(), {},
      {.on_progress = [&](const Progress& progress) { done.push_back(progress.done); },
       .on_preview = [&](std::vector<std::uint8_t> labels) { previews.push_back(std::move(labels)); }});
  EXPECT_TRUE(identical(watched, engine.segment(phantom().view())));
  EXPECT_TRUE(std::ranges::is_sorted(done));
  EXPECT_EQ(done.front(), 0);
  EXPECT_EQ(done.back(), 1);
  ASSERT_EQ(std::ssize(previews), watched.iterations);
  EXPECT_NE(previews.front(), watched.labels);
  EXPECT_LT(testing::differing_share(previews.back(), watched.labels), 0.001);
}

TEST(Steering, TheBudgetChangesInMidRunAndTheResultDoesNot) {
  Engine engine({.chunk_ms = 0});
  const testing::Phantom scan = testing::make_phantom({.size = {72, 72, 64}});
  const Options options{.iterations = 4};
  const Result whole = engine.segment(scan.view(), options);
  const auto tighten = [&](const Progress& progress) {
    if (progress.round == 1) engine.set_chunk_ms(1e-4);
  };
  const Result cut = engine.segment(scan.view(), options, {.on_progress = tighten});
  EXPECT_TRUE(identical(cut, whole));
  // A GPU takes a volume this small in one piece at any budget.
  if (engine.device().compute_units <= 8) {
    EXPECT_GT(cut.profile.chunks.count, whole.profile.chunks.count);
  }

  Job job = engine.start(scan.view(), options);
  for (int i = 0; !job.ready(); ++i) {
    engine.set_chunk_ms(i % 3 * 0.05);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  EXPECT_TRUE(identical(job.get(), whole));
}

TEST(Steering, AWarmStartReachesTheSameLabelsInFewerRounds) {
  Engine engine;
  const Result first = engine.segment(phantom().view());
  const Options changed{.smoothing = 1.2 * first.smoothing};
  const Result cold = engine.segment(phantom().view(), changed);
  const Result warm = engine.segment(phantom().view(), changed, {.warm_start = first.fit});
  EXPECT_TRUE(warm.converged);
  EXPECT_LT(warm.iterations, cold.iterations);
  EXPECT_LT(testing::differing_share(warm.labels, cold.labels), 0.005);
}

TEST(Steering, AWarmStartFromAnotherImageIsIgnored) {
  Engine engine;
  const Result other =
      engine.segment(testing::make_phantom({.size = {30, 28, 32}, .means = {9, 20, 28}}).view());
  EXPECT_TRUE(identical(engine.segment(phantom().view(), {}, {.warm_start = other.fit}),
                        engine.segment(phantom().view())));
}

TEST(Steering, WhatACallbackThrowsReachesTheCaller) {
  Engine engine;
  const Result expected = engine.segment(phantom().view());
  for (int calls = 0; calls < 4; ++calls) {
    const auto fail_later = [left = calls](const auto&) mutable {
      if (left-- == 0) throw std::out_of_range("the application's own");
    };
    EXPECT_THROW(engine.segment(phantom().view(), {}, {.on_progress = fail_later}), std::out_of_range);
    EXPECT_THROW(engine.start(phantom().view(), endless(), {.on_preview = fail_later}).get(),
                 std::out_of_range);
  }
  EXPECT_TRUE(identical(engine.segment(phantom().view()), expected));
}

TEST(Steering, ErrorsHaveTypes) {
  EXPECT_THROW(Engine({.device = "no such device"}), InputError);
  EXPECT_THROW(Engine({.chunk_ms = -1}), InputError);
  Engine engine;
  EXPECT_THROW(engine.set_chunk_ms(NAN), InputError);
  EXPECT_THROW(engine.prepare({}, 5), InputError);
  EXPECT_THROW(engine.segment(Input()), InputError);
  EXPECT_THROW(engine.segment(ImageView(nullptr, ScalarType::uint8, phantom().grid)), InputError);
  const std::vector<float> blank(phantom().image.size());
  EXPECT_THROW(engine.segment(ImageView(blank.data(), phantom().grid)), InputError);
  Job job = engine.start(phantom().view(), {.classes = 1});
  EXPECT_THROW(job.get(), InputError);

  const CancelToken cancel;
  cancel.cancel();
  EXPECT_THROW(engine.segment(phantom().view(), {}, {.cancel = cancel}), Cancelled);
  EXPECT_TRUE(engine.segment(phantom().view()).converged);
}

TEST(Steering, EveryScalarTypeGivesTheSameResult) {
  Engine engine;
  const auto segment_as = [&]<class Scalar>(Scalar) {
    std::vector<Scalar> voxels;
    voxels.reserve(phantom().image.size());
    // Whole numbers that every type can hold.
    for (const float value : phantom().image) voxels.push_back(static_cast<Scalar>(std::ceil(0.7 * value)));
    return engine.segment(ImageView(voxels.data(), phantom().grid), {.iterations = 3});
  };
  const Result expected = segment_as(float());
  const auto check = [&](auto... kinds) {
    for (const Result& result : {segment_as(kinds)...}) EXPECT_TRUE(identical(result, expected));
  };
  check(std::uint8_t(), std::int8_t(), std::uint16_t(), std::int16_t(), std::uint32_t(), std::int32_t(),
        double());
}

}  // namespace
}  // namespace mixel::guest
