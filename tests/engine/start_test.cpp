// What a run starts from.

#include "fixtures.hpp"
#include "model/packed.hpp"
#include "support/thread_pool.hpp"

namespace mixel::testing {
namespace {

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
  support::ThreadPool pool(2);
  const model::Layout layout = model::lay_out(phantom.view(), {pool});
  const support::Workers cancelled{pool};
  cancelled.cancel.cancel();
  const std::vector<ImageView> given(3, {phantom.fractions[0].data(), phantom.grid});
  EXPECT_THROW(model::pack(given, layout, cancelled), Cancelled);
}

}  // namespace
}  // namespace mixel::testing
