// Images as users bring them.

#include <functional>
#include <limits>

#include "fixtures.hpp"

namespace mixel::testing {
namespace {

class Content : public ::testing::Test {
 protected:
  /// Segments the phantom in its own mask, with `change(value, index)` applied to each voxel there.
  Result changed(const std::function<float(float, std::size_t)>& change) {
    std::vector<float> image = phantom.image;
    for (std::size_t i = 0; i < image.size(); ++i) image[i] = image[i] != 0 ? change(image[i], i) : 0;
    Input input = ImageView(image.data(), phantom.grid);
    input.mask = ImageView(phantom.truth.data(), phantom.grid);
    EXPECT_NO_THROW(validate(input, Options()));
    return engine.segment(input);
  }

  void expect_refused(const Input& input, const std::string& cause, const Options& options = {}) {
    const auto is_refused = ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause));
    EXPECT_THAT([&] { engine.segment(input, options); }, is_refused);
    EXPECT_THAT([&] { validate(input, options); }, is_refused);
  }

  Engine engine;
  const Phantom phantom = make_phantom();
  const Result clean = engine.segment(phantom.view());
};

TEST_F(Content, ScaledOrShiftedIntensitiesKeepTheirLabels) {
  for (const float scale : {1e-3F, 1e6F}) {
    const Result scaled = changed([=](float value, std::size_t) { return value * scale; });
    EXPECT_LE(differing_share(scaled.labels, clean.labels), label_tolerance);
    EXPECT_NEAR(scaled.classes[2].mean[0] / scale, clean.classes[2].mean[0], 0.01);
  }
  for (const float offset : {-90.F, -500.F, 2000.F}) {
    const Result shifted = changed([=](float value, std::size_t) { return (value + offset) / 30; });
    EXPECT_LT(differing_share(shifted.labels, clean.labels), 0.02) << offset;
  }
}

TEST_F(Content, NoClassCollapsesOnZerosFewLevelsBrightVoxelsOrSkew) {
  const std::vector<std::function<float(float, std::size_t)>> changes{
      [](float value, std::size_t i) { return i % 4400 < 200 ? 0 : value; },
      [](float value, std::size_t) { return std::round(value / 2.5F); },
      [](float value, std::size_t i) { return i % 499 == 0 ? 1e9F : value; },
      [](float value, std::size_t) { return value * value; }};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Result result = changed(changes[i]);
    expect_well_formed(result, nonzero(phantom.image));
    EXPECT_GT(mean_dice(result.labels, phantom.truth), 0.9) << "change " << i;
  }
}

TEST_F(Content, NonFiniteVoxelsLeaveTheMaskAndAreCounted) {
  std::vector<float> image = phantom.image;
  const std::size_t middle = image.size() / 2 + 1100;
  image[middle] = std::numeric_limits<float>::quiet_NaN();
  image[middle + 1] = -std::numeric_limits<float>::infinity();
  const Result result = engine.segment(ImageView(image.data(), phantom.grid));
  EXPECT_THAT(result.warnings, ::testing::ElementsAre(::testing::StartsWith("2 voxels are NaN or infinite")));
  image[middle] = image[middle + 1] = 0;
  expect_well_formed(result, nonzero(image));

  image = phantom.image;
  std::ranges::replace(image, 0.F, std::numeric_limits<float>::quiet_NaN());
  EXPECT_EQ(engine.segment(ImageView(image.data(), phantom.grid)).labels, clean.labels);
}

TEST_F(Content, AFloatMaskMayBeAlmostOne) {
  std::vector<float> mask(phantom.image.size());
  for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = phantom.truth[i] != 0 ? 0.999F : 0.001F;
  Input input = phantom.view();
  input.mask = ImageView(mask.data(), phantom.grid);
  EXPECT_EQ(engine.segment(input).labels, clean.labels);
}

TEST_F(Content, BlankConstantAndBinaryImagesAndEmptyMasksAreRefusedWithTheirCounts) {
  const Grid grid{{10, 10, 10}};
  std::vector<std::int16_t> image(grid.voxels());
  const ImageView view(image.data(), grid);
  expect_refused(view, "0 of 1000 voxels");
  std::ranges::fill(image, 7);
  expect_refused(view, "1 distinct value in the 1000 voxels");
  image[3] = 9;
  expect_refused(view, "2 distinct values in the 1000 voxels");
  const std::vector<std::uint8_t> empty(grid.voxels());
  Input masked = view;
  masked.mask = ImageView(empty.data(), grid);
  expect_refused(masked, "the mask is empty");
}

TEST_F(Content, ImagesAndOptionsThatDoNotSuitEachOtherAreRefused) {
  Input input = phantom.view();
  input.mask = ImageView(phantom.truth.data(), {{10, 10, 10}});
  expect_refused(input, "the mask has 10x10x10 voxels, but the image has 44x50x40");
  input = phantom.view();
  input.priors = {phantom.view()};
  expect_refused(input, "1 priors for 3 classes");
  expect_refused({}, "1 to 4 images");
  expect_refused(ImageView(phantom.image.data(), {phantom.grid.size, {1, 0, 1}}), "spacing");
  expect_refused(phantom.view(), "classes must be 2 to 8", {.classes = 9});
  expect_refused(phantom.view(), "smoothing", {.smoothing = std::nan("")});
}

TEST_F(Content, ASingleSliceIsSegmented) {
  const Phantom slice = make_phantom({.size = {90, 100, 1}});
  EXPECT_GT(mean_dice(engine.segment(slice.view()).labels, slice.truth), 0.95);
}

}  // namespace
}  // namespace mixel::testing
