// How an analysis is run does not change it.

#include <set>

#include "mixel/brain_mask.hpp"
#include "pipeline/fixtures.hpp"

namespace mixel::testing {
namespace {

void expect_same_bits(const Result& a, const Result& b) {
  EXPECT_EQ(a.changes, b.changes);
  EXPECT_TRUE(a.anatomy.value().labels == b.anatomy.value().labels);
  EXPECT_TRUE(a.lesions.value().probability.to_vector() == b.lesions.value().probability.to_vector());
  for (int k = 0; k < 3; ++k) EXPECT_TRUE(a.fractions[k].to_vector() == b.fractions[k].to_vector());
  for (const Structure& structure : a.anatomy->structures)
    EXPECT_EQ(structure.volume_ml, structure_ml(b, structure.code)) << structure.name;
}

TEST(Analysis, GivesTheSameBitsAtAnyChunkSizeThreadCountAndMemoryCap) {
  const MadeUpScan scan = make_scan({.voxel_mm = 2, .lesions = {{{-26, -12, 32}}}});
  for (const std::string& device : usable_devices()) {
    const Result whole = Engine({.device = device, .chunk_ms = 0, .threads = 1}).analyse(scan.view());
    const Result chunked = Engine({.device = device, .chunk_ms = 0.2, .threads = 3}).analyse(scan.view());
    EXPECT_GT(chunked.profile.chunks.count, whole.profile.chunks.count);
    expect_same_bits(chunked, whole);

    constexpr std::size_t cap_mb = 36;
    Engine capped({.device = device, .memory_mb = cap_mb});
    // The second run starts with the first one's buffers.
    for (int run = 0; run < 2; ++run) {
      const Result streamed = capped.analyse(scan.view());
      EXPECT_GT(streamed.profile.slabs, whole.profile.slabs);
      EXPECT_LE(streamed.profile.device_memory_mb, cap_mb);
      expect_same_bits(streamed, whole);
    }
    EXPECT_THAT([&] { Engine({.device = device, .memory_mb = 4}).analyse(scan.view()); },
                ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("but may use 4 MB")));
  }
}

TEST(Analysis, BuildsItsKernelsThoughTheScanFillsTheMemoryCap) {
  const MadeUpScan scan = make_scan({.whole_head = true, .voxel_mm = 2});
  const ImageView head = scan.view();
  constexpr std::size_t side = 256;
  constexpr std::size_t cap_mb = 32;
  std::vector<float> padded((cap_mb << 20) / sizeof(float));
  Grid grid = head.grid;
  grid.size = {side, side, padded.size() / (side * side)};
  const auto& size = head.grid.size;
  for (std::size_t row = 0; row < size[1] * size[2]; ++row) {
    std::copy_n(static_cast<const float*>(head.data) + row * size[0], size[0],
                &padded.at((row / size[1] * side + row % size[1]) * side));
  }
  Engine engine({.memory_mb = cap_mb});
  EXPECT_TRUE(choose_mask(engine, ImageView(padded.data(), grid), MaskMode::brain).extracted);
}

TEST(Analysis, RefusesAGridThatKernelsCannotCountOrPlace) {
  const MadeUpScan scan = make_scan({.whole_head = true, .voxel_mm = 4});
  Engine engine({.device = "reference"});
  ImageView huge = scan.view();
  huge.grid.size = {1024, 1024, 1024};
  const auto too_large = ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("450 million"));
  EXPECT_THAT([&] { engine.analyse(huge); }, too_large);
  EXPECT_THAT([&] { choose_mask(engine, huge); }, too_large);
  ImageView lost = scan.view();
  lost.grid.orientation.value()[0][3] = NAN;
  EXPECT_THAT([&] { choose_mask(engine, lost); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("orientation")));
}

TEST(Analysis, ReportsRisingProgressAndCanBeCancelledInEachStage) {
  const MadeUpScan scan = make_scan({.whole_head = true});
  Engine engine;
  std::vector<Progress> heard;
  const Result first =
      engine.analyse(scan.view(), {}, {.on_progress = [&](const Progress& now) { heard.push_back(now); }});
  EXPECT_TRUE(std::ranges::is_sorted(heard, {}, &Progress::done));
  EXPECT_EQ(heard.front().done, 0);
  EXPECT_EQ(heard.back().done, 1);

  std::set<std::string> stages;
  for (const Progress& step : heard) stages.insert(step.stage);
  stages.erase("done");
  EXPECT_GE(stages.size(), 6);
  for (const std::string& stage : stages) {
    Control control;
    control.on_progress = [&](const Progress& now) {
      EXPECT_FALSE(control.cancel.cancelled()) << now.stage << " came after " << stage;
      if (now.stage == stage) control.cancel.cancel();
    };
    EXPECT_THROW(engine.analyse(scan.view(), {}, control), Cancelled) << stage;
  }
  expect_same_bits(engine.start_analysis(scan.view()).get(), first);
}

}  // namespace
}  // namespace mixel::testing
