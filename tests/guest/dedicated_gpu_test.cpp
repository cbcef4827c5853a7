// The paths that only a GPU with its own memory takes. The fault library has the CPU pose as one.
#include <algorithm>
#include <thread>

#include "device/faults/opencl_faults.hpp"
#include "guest/fixtures.hpp"

namespace mixel::guest {
namespace {

TEST(DedicatedGpu, TakesALargeScanThroughPinnedMemoryOrDoesWithout) {
  // The scan fills both halves of the pinned memory and then a part of the first again, each with some brain.
  const auto [columns, rows, planes] = phantom().grid.size;
  constexpr std::size_t side = 350;
  std::vector<float> voxels(side * side * planes);
  for (std::size_t row = 0; row < rows * planes; ++row)
    std::copy_n(&phantom().image[row * columns], columns, &voxels[(row / rows * side + row % rows) * side]);
  const ImageView scan(voxels.data(), {{side, side, planes}, phantom().grid.spacing_mm});
  const auto segment = [&](const char* fault, std::size_t pinned_bytes) {
    const device::ScopedVariable faults("MIXEL_FAULTS", fault);
    Result result = Engine({.threads = 3}).segment(scan, {.iterations = 4});
    EXPECT_EQ(mixel_faults_pinned_bytes(), pinned_bytes) << fault;
    return result;
  };
  const Result pinned = segment("dedicated_gpu", voxels.size() * sizeof(float));
  EXPECT_TRUE(identical(pinned, segment("dedicated_gpu,refused_pinned", 0)));
  EXPECT_LT(testing::differing_share(pinned.labels, Engine().segment(scan, {.iterations = 4}).labels), 0.001);
}

TEST(DedicatedGpu, AnalysesAHeadAsTheRealDeviceDoes) {
  const Result expected = Engine().analyse(head().view(), all_maps());
  const device::ScopedVariable faults("MIXEL_FAULTS", "dedicated_gpu");
  Engine engine({.threads = 3});
  const Result result = engine.analyse(head().view(), all_maps());
  ASSERT_EQ(result.device.type, DeviceInfo::Type::gpu);
  // A GPU's kernels have other shapes, so they round their sums differently.
  EXPECT_LT(testing::differing_share(result.labels, expected.labels), 0.001);
  EXPECT_LT(testing::differing_share(result.anatomy.value().labels, expected.anatomy.value().labels), 0.001);
  EXPECT_EQ(result.quality.value().verdict, expected.quality.value().verdict);
  // Now its buffers hold what the first run left, where they first held the fault library's rubbish.
  EXPECT_TRUE(identical_analyses(engine.analyse(head().view(), all_maps()), result));
}

TEST(DedicatedGpu, VisitsThatOverlapGiveTheSameBits) {
  const device::ScopedVariable faults("MIXEL_FAULTS", "dedicated_gpu");
  const testing::MadeUpScan later =
      testing::make_scan({.whole_head = true, .voxel_mm = head().grid.spacing_mm[0], .seed = 2});
  const auto on_callers_thread = [caller = std::this_thread::get_id()](const Progress& /*progress*/) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
  };
  const std::vector<Input> visits{head().view(), later.view()};
  const Change at_once =
      Engine({.threads = 3}).measure_change(visits, all_maps(), {.on_progress = on_callers_thread});
  const Change in_turn = Engine({.threads = 1}).measure_change(visits, all_maps());
  EXPECT_TRUE(identical_analyses(at_once.visits[1].result, in_turn.visits[1].result));
  EXPECT_EQ(at_once.visits[1].volumes[0].change_percent, in_turn.visits[1].volumes[0].change_percent);
}

}  // namespace
}  // namespace mixel::guest
