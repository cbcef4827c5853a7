// What a run starts from.

#include <random>

#include "device/each_device.hpp"
#include "fixtures.hpp"
#include "gathered.hpp"
#include "model/unpack.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {
namespace {

/// Runs `test` on the reference's queue, and on one of each device.
void on_each_queue(const std::function<void(Queue&)>& test) {
  support::ThreadPool pool(2);
  const auto on = [&](device::Session* session) {
    compute::Device device(session);
    Queue queue(device, {pool});
    test(queue);
  };
  on(nullptr);
  on_each_device([&](device::Session& session) { on(&session); });
}

TEST(Start, PackingAndReadingBackGivesTheMaskedImageForAnyShapeAndRange) {
  on_each_queue([](Queue& queue) {
    std::mt19937 random(5);
    for (int trial = 0; trial < 40; ++trial) {
      const Grid grid{{20 + random() % 50, 1 + random() % 40, 1 + random() % 40}};
      std::vector<float> image(grid.voxels());
      const std::size_t first_filled = random() % (image.size() / 2);
      for (std::size_t i = first_filled; i < image.size(); ++i)
        image[i] = random() % 4 == 0 ? 0 : 1 + random() % 1000;
      const engine::Brain brain = gathered(queue, ImageView(image.data(), grid));
      EXPECT_EQ(brain.layout->mask_voxels, image.size() - std::ranges::count(image, 0.F));

      const VoxelMap unbiased =
          model::corrected_map(brain, ops::download_packed<float>(queue, brain.intensities), 0, {});
      ASSERT_EQ(unbiased.to_vector(), image);
      const std::size_t first = random() % image.size();
      std::vector<float> part(random() % (image.size() - first));
      unbiased.read(first, part.size(), part.data());
      ASSERT_TRUE(std::equal(part.begin(), part.end(), image.begin() + first));
    }
  });
}

TEST(Start, GivenMeansBeatAWarmStart) {
  const Phantom phantom = make_phantom();
  Engine engine({.device = "reference"});
  const Result earlier = engine.segment(phantom.view());
  const Result reversed =
      engine.segment(phantom.view(), {.start_means = {125, 85, 35}}, {.warm_start = earlier.fit});
  EXPECT_NEAR(reversed.classes[0].mean[0], earlier.classes[2].mean[0], 2);
  EXPECT_NEAR(reversed.classes[2].mean[0], earlier.classes[0].mean[0], 2);
}

TEST(Start, AZScoredImageIsItsCorrectionTimesTheFieldFromItsOrigin) {
  const Phantom phantom = make_phantom({.bias = 0.4});
  for (const float offset : {0.0F, 90.0F}) {
    std::vector<float> voxels = phantom.image;
    for (float& voxel : voxels) voxel = (voxel - offset) / 30;
    Input input(ImageView(voxels.data(), phantom.grid));
    input.mask = ImageView(phantom.truth.data(), phantom.grid);
    const Result result = on_reference(input, {.keep_bias = true, .keep_corrected = true});
    const double origin = result.intensity_origin.at(0);
    EXPECT_TRUE(offset == 0 ? origin == 0 : origin < -2) << origin;
    const std::vector<float> bias = result.bias[0].to_vector();
    const std::vector<float> corrected = result.corrected[0].to_vector();
    EXPECT_GT(std::ranges::max(bias), 1.1);
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      if (phantom.truth[i] == 0) continue;
      ASSERT_NEAR(voxels[i] - origin, (corrected[i] - origin) * bias[i], 1e-4) << "voxel " << i;
    }
  }
}

TEST(Start, PreparingPriorsCanBeCancelled) {
  const Phantom phantom = make_phantom();
  const std::vector<DeviceImage> given(3, ops::scan_of({phantom.fractions[0].data(), phantom.grid}));
  on_each_queue([&](Queue& queue) {
    const engine::Brain brain = gathered(queue, phantom.view());
    queue.workers().cancel.cancel();
    EXPECT_THROW(ops::pack(queue, brain.strips, given), Cancelled);
  });
}

}  // namespace
}  // namespace mixel::testing
