// Whole runs on each device.

#include <random>

#include "fixtures.hpp"

namespace mixel::testing {
namespace {

void expect_identical(const Result& a, const Result& b) {
  EXPECT_EQ(a.labels, b.labels);
  EXPECT_EQ(a.changes, b.changes);
  for (std::size_t k = 0; k < a.fractions.size(); ++k)
    EXPECT_EQ(a.fractions[k].to_vector(), b.fractions[k].to_vector());
}

TEST(Devices, AgreeWithTheReference) {
  const Phantom phantom = make_phantom({.size = {60, 70, 56}, .noise = 0.06, .bias = 0.4});
  const Result reference = on_reference(phantom.view());
  for (const std::string& device : usable_devices()) {
    const Result result = Engine({.device = device}).segment(phantom.view());
    EXPECT_LE(differing_share(result.labels, reference.labels), label_tolerance) << result.device.name;
    EXPECT_EQ(result.iterations, reference.iterations);
    EXPECT_NEAR(result.classes[1].volume_ml / reference.classes[1].volume_ml, 1, 1e-5);
  }
}

TEST(Devices, GiveTheSameBitsForAnyChunkBudgetAndAfterOtherRuns) {
  const Phantom phantom = make_phantom();
  const Phantom other = make_phantom({.size = {50, 46, 44}, .seed = 9});
  for (const std::string& device : usable_devices()) {
    Engine engine({.device = device, .chunk_ms = 0});
    const Result whole = engine.segment(phantom.view());
    engine.segment(other.view());
    engine.set_chunk_ms(0.002);
    const Result chunked = engine.segment(phantom.view());
    EXPECT_GT(chunked.profile.chunks.count, whole.profile.chunks.count);
    expect_identical(chunked, whole);
  }
}

TEST(Devices, StreamAVolumeThatDoesNotFitWithTheSameBits) {
  const Phantom phantom = make_phantom({.size = {90, 84, 100}});
  const Options options{.iterations = 4, .keep_posteriors = true};
  for (const std::string& device : usable_devices()) {
    const Result resident = Engine({.device = device}).segment(phantom.view(), options);
    const Result streamed = Engine({.device = device, .memory_mb = 4}).segment(phantom.view(), options);
    EXPECT_EQ(resident.profile.slabs, 1);
    EXPECT_GT(streamed.profile.slabs, 2);
    EXPECT_LE(streamed.profile.device_memory_mb, 4);
    expect_identical(streamed, resident);
    EXPECT_EQ(streamed.posteriors[1].to_vector(), resident.posteriors[1].to_vector());
    EXPECT_THAT([&] { Engine({.device = device, .memory_mb = 1}).segment(phantom.view(), options); },
                ::testing::ThrowsMessage<DeviceError>(::testing::HasSubstr("but may use 1 MB")));
  }
}

/// Noise, plateaus or ramps at any scale and sign, with holes.
std::vector<float> random_image(std::mt19937& random, std::size_t voxels) {
  const unsigned kind = random() % 3;
  const float scale = std::pow(10.F, static_cast<float>(random() % 25) - 12);
  const float offset = random() % 3 == 0 ? -40.5F : 0;
  std::vector<float> image(voxels);
  for (std::size_t i = 0; i < voxels; ++i) {
    const std::size_t level = kind == 0 ? random() % 200 : kind == 1 ? i * 12 / voxels * 15 : i % 97;
    image[i] = i % 2 == 1 && random() % 5 == 0 ? 0 : (static_cast<float>(level + 1) + offset) * scale;
  }
  return image;
}

void segment_random_volume(Engine& engine, std::mt19937& random, int classes) {
  Grid grid{{1 + random() % 36, 1 + random() % 20, 1 + random() % 12},
            {0.3 + random() % 3, 1, 0.5 + random() % 6}};
  grid.size[random() % 3] = 1;
  grid.size[random() % 3] += 30;
  const std::vector<float> image = random_image(random, grid.voxels());
  Options options{.classes = classes, .contrast = static_cast<Contrast>(random() % 4), .iterations = 12};
  if (random() % 2 == 0) options.smoothing = std::array{0.0, 0.5, 1000.0}[random() % 3];
  SCOPED_TRACE(::testing::PrintToString(grid.size) + ", " + std::to_string(classes) + " classes");
  expect_well_formed(engine.segment(ImageView(image.data(), grid), options), nonzero(image));
}

TEST(Properties, AnyShapeAndContentGivesAWellFormedResultOnEachDevice) {
  for (const std::string& device : usable_devices()) {
    Engine engine({.device = device});
    std::mt19937 random(11);
    for (int trial = 0; trial < 60; ++trial) segment_random_volume(engine, random, 3);
  }
}

TEST(Properties, AnyNumberOfClassesGivesAWellFormedResult) {
  Engine engine({.device = "reference"});
  std::mt19937 random(12);
  for (int trial = 0; trial < 56; ++trial) segment_random_volume(engine, random, 2 + trial % 7);
}

}  // namespace
}  // namespace mixel::testing
