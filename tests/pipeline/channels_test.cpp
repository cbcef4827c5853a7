// Further images, masks and lesions.

#include "pipeline/fixtures.hpp"

namespace mixel::testing {
namespace {

Input both(const MadeUpScan& first, const MadeUpScan& second) {
  Input input(first.view());
  input.channels.push_back(second.view());
  return input;
}

/// The farthest that the two take a point of the brain's surface apart.
double largest_miss_mm(const Alignment& found, const image::Affine& motion) {
  double largest = 0;
  for (int k = 0; k < 6; ++k) {
    const image::Vector place =
        image::Vector(0, -16, 10) + (k % 2 == 0 ? 65 : -65) * image::Vector::Unit(k / 2);
    largest = std::max(largest, (image::affine_of(found.motion) * place - motion * place).norm());
  }
  return largest;
}

TEST(Channels, ThatMovedBy10MmAnd10DegreesAreBroughtBack) {
  const MadeUpScan t1 = make_scan({.whole_head = true, .voxel_mm = 2.5});
  const image::Affine motion = shifted(6, -8, 0) * turned(10, {1, 0.5, -0.7});
  const Grid thick_slices =
      image::grid_of({100, 116, 50}, shifted(100, -135, -95).scale(image::Vector(-2, 2, 4)));
  const MadeUpScan t2 = make_scan({.contrast = Contrast::t2,
                                   .whole_head = true,
                                   .pose = motion * ScanOptions().pose,
                                   .seed = 2,
                                   .grid = thick_slices});
  Engine engine;
  const Result result = engine.analyse(both(t1, t2));
  EXPECT_THAT(result.contrasts, ::testing::ElementsAre(Contrast::t1, Contrast::t2));
  EXPECT_LT(largest_miss_mm(result.alignments.at(0), motion), 0.5);
  EXPECT_NEAR(result.alignments[0].rotation_degrees, 10, 0.4);
  EXPECT_NEAR(result.alignments[0].translation_mm, 10, 2);
  EXPECT_EQ(result.alignments[0].coverage, 1);
  EXPECT_GT(deep_dice(result, t1), 0.78);

  const Result trusting = engine.analyse(both(t1, t2), {.align = false});
  EXPECT_THAT(codes_of(trusting), ::testing::Contains("channel_not_aligned"));
  EXPECT_EQ(trusting.alignments.at(0).translation_mm, 0);
}

TEST(Channels, AreNotPulledAsideByTheirShading) {
  const MadeUpScan flair = make_scan({.contrast = Contrast::flair, .voxel_mm = 2.5, .bias = 0.7});
  const MadeUpScan t2 = make_scan({.contrast = Contrast::t2, .voxel_mm = 2.2, .bias = -0.7, .seed = 2});
  EXPECT_LT(largest_miss_mm(Engine().analyse(both(flair, t2)).alignments.at(0), image::Affine::Identity()),
            0.4);
}

TEST(Channels, MayCoverPartOfTheBrain) {
  const MadeUpScan t1 = make_scan();
  const image::Affine motion = shifted(3, 2, -2) * turned(4, {1, 0, 1});
  const Grid slab = image::grid_of({84, 100, 16}, shifted(-84, -115, -5).scale(image::Vector(2, 2, 3)));
  const MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .pose = motion * ScanOptions().pose, .seed = 2, .grid = slab});
  const Result result = Engine().analyse(both(t1, flair));
  EXPECT_THAT(codes_of(result), ::testing::Contains("channel_covers_part"));
  EXPECT_THAT(result.contrasts, ::testing::ElementsAre(Contrast::t1, Contrast::flair));
  EXPECT_LT(largest_miss_mm(result.alignments.at(0), motion), 1);
  EXPECT_NEAR(result.alignments[0].coverage, 0.5, 0.1);
  expect_well_formed(result, nonzero(t1.image));

  const std::vector<float> aligned = result.alignments[0].image.to_vector();
  for (const bool seen : {true, false}) {
    std::vector<std::uint8_t> found = result.labels;
    std::vector<std::uint8_t> truth = t1.tissues;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (std::isnan(aligned[i]) == seen) found[i] = truth[i] = 0;
    }
    EXPECT_GT(mean_dice(found, truth), 0.8) << (seen ? "in" : "beyond") << " the slab";
  }
}

TEST(Channels, OfSomethingElseAreRefused) {
  const MadeUpScan t1 = make_scan();
  Engine engine;
  for (const Contrast contrast : {Contrast::t1, Contrast::t2}) {
    const MadeUpScan stranger = make_scan({.contrast = contrast, .warp_mm = -7, .seed = 2});
    EXPECT_EQ(refusal_code([&] { engine.analyse(both(t1, stranger)); }), "not_one_head");
  }

  Phantom phantom = make_phantom({.size = t1.grid.size});
  Input input(t1.view());
  input.channels.emplace_back(phantom.image.data(), t1.grid);
  EXPECT_EQ(refusal_code([&] { engine.analyse(input); }), "not_one_head");
}

TEST(Masks, OnAnotherGridAreResampledByTheirHeaders) {
  const MadeUpScan head = make_scan({.whole_head = true});
  MadeUpScan fine = make_scan(
      {.grid = image::grid_of({100, 84, 84}, turned(90, {0, 0, 1}) * shifted(-115, -84, -80).scale(2.0))});
  for (std::uint8_t& voxel : fine.tissues) voxel = voxel != 0 ? 255 : 0;
  Input input(head.view());
  input.mask = ImageView(fine.tissues.data(), fine.grid);
  Engine engine;
  const Result result = engine.analyse(input);
  EXPECT_THAT(codes_of(result), ::testing::Contains("resampled_by_header"));
  EXPECT_GT(dice_of(result.labels, head.tissues), 0.985);
  EXPECT_FALSE(result.extracted);
  EXPECT_NO_THROW(validate(input, PipelineOptions()));

  input.mask->grid.orientation.reset();
  EXPECT_EQ(refusal_code([&] { validate(input, PipelineOptions()); }), "invalid_input");
  EXPECT_EQ(refusal_code([&] { engine.analyse(input); }), "invalid_input");
  input.mask->grid = image::grid_of(fine.grid.size, shifted(500, 0, 0));
  EXPECT_EQ(refusal_code([&] { engine.analyse(input); }), "empty_mask");
}

const std::vector<PaintedLesion> three_lesions{{{-27, -14, 33}, 6}, {{25, 18, 24}, 5}, {{29, -45, 29}, 5}};

void expect_white_and_filled(const Result& result, const MadeUpScan& t1) {
  const std::vector<float> filled = result.lesions.value().filled.to_vector();
  const std::vector<float> healthy = make_scan({.noise = 0, .grid = t1.grid}).image;
  ASSERT_EQ(filled.size(), healthy.size());
  std::vector<float> brightness;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    if (result.lesions->mask[i] == 0) {
      ASSERT_EQ(filled[i], t1.image[i]);
      continue;
    }
    ASSERT_EQ(result.labels[i], 3);
    ASSERT_TRUE(!result.anatomy || result.anatomy->labels[i] == lesion_code);
    brightness.push_back(filled[i] / healthy[i]);
  }
  EXPECT_NEAR(image::quantile(brightness, 0.5), 1, 0.04);
}

TEST(Lesions, AreFoundCountedAsWhiteMatterAndFilled) {
  const MadeUpScan t1 = make_scan({.voxel_mm = 2, .lesions = three_lesions});
  const MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .voxel_mm = 2, .lesions = three_lesions, .seed = 2});
  const Result result = Engine().analyse(both(t1, flair), {.keep_filled = true});
  EXPECT_EQ(result.lesions.value().count, 3);
  EXPECT_GT(dice_of(result.lesions->mask, t1.lesions), 0.75);
  EXPECT_NEAR(result.lesions->volume_ml / t1.structure_ml[lesion_code], 1, 0.4);
  expect_white_and_filled(result, t1);
}

TEST(Lesions, AreListedLargestFirstWithTheirPlacesAndSites) {
  const std::vector<std::pair<PaintedLesion, LesionSite>> painted{
      {{{-21, -22, 29}, 7}, LesionSite::periventricular},
      {{{20, -46, -36}, 6}, LesionSite::infratentorial},
      {{{-14, 50, 28}, 5}, LesionSite::juxtacortical},
      {{{27, -8, 36}, 3}, LesionSite::deep}};
  ScanOptions options{.voxel_mm = 2,
                      .pose = shifted(20, -9, 14) * turned(15, {1, 2, 1}) * ScanOptions().pose};
  for (const auto& [lesion, site] : painted) options.lesions.push_back(lesion);
  const MadeUpScan scan = make_scan(options);
  Input input(scan.view());
  input.lesions = ImageView(scan.lesions.data(), scan.grid);
  Engine engine;
  const Lesions found = engine.analyse(input).lesions.value();
  ASSERT_EQ(found.parts.size(), painted.size());
  double ml = 0;
  for (std::size_t k = 0; k < painted.size(); ++k) {
    SCOPED_TRACE(k);
    const Lesion& lesion = found.parts[k];
    const image::Vector& centre = painted[k].first.centre;
    EXPECT_LT(
        (place_in_atlas(options, options.pose.inverse() * image::Vector(lesion.centre_mm.data())) - centre)
            .norm(),
        1);
    EXPECT_LT((image::Vector(lesion.standard_mm.value().data()) - centre).norm(), 2.5);
    EXPECT_STREQ(site_name(lesion.site.value()), site_name(painted[k].second));
    ml += lesion.volume_ml;
  }
  EXPECT_NEAR(ml, found.volume_ml, 1e-9);
  EXPECT_THAT(
      engine.analyse(input, {.use_atlas = false}).lesions.value().parts.at(0),
      ::testing::FieldsAre(found.parts[0].volume_ml, found.parts[0].centre_mm, std::nullopt, std::nullopt));
}

TEST(Channels, AFlairBesideAT1LeavesItsTissuesAlone) {
  const MadeUpScan t1 = make_scan({.voxel_mm = 2.5});
  Engine engine;
  const Result alone = engine.analyse(t1.view());
  const Result result =
      engine.analyse(both(t1, make_scan({.contrast = Contrast::flair, .voxel_mm = 2.5, .seed = 2})));
  EXPECT_LT(differing_share(result.labels, alone.labels), 0.003);
  EXPECT_GT(result.classes[1].mean.at(1), 1.1 * result.classes[2].mean.at(1))
      << "its own means are estimated";
}

TEST(Lesions, AreTheSameIfTheFlairWasStrippedMoreTightly) {
  const MadeUpScan t1 = make_scan({.voxel_mm = 2, .lesions = three_lesions});
  MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .voxel_mm = 2, .lesions = three_lesions, .seed = 2});
  Engine engine;
  const Result alike = engine.analyse(both(t1, flair));
  const MadeUpScan smaller = make_scan({.pose = image::Affine(Eigen::Scaling(0.84)), .grid = flair.grid});
  for (std::size_t i = 0; i < flair.image.size(); ++i) flair.image[i] *= smaller.tissues[i] != 0 ? 1 : 0;
  const Result result = engine.analyse(both(t1, flair));
  EXPECT_THAT(codes_of(result), ::testing::Contains("channel_covers_part"));
  EXPECT_GT(dice_of(result.lesions.value().mask, alike.lesions.value().mask), 0.9);
  EXPECT_LT(differing_share(result.labels, alike.labels), 0.003);
}

TEST(Lesions, AreFoundInOneImageOfAnyContrast) {
  Engine engine;
  for (const Contrast contrast : {Contrast::t1, Contrast::t2, Contrast::flair}) {
    SCOPED_TRACE(static_cast<int>(contrast));
    const MadeUpScan scan = make_scan({.contrast = contrast, .voxel_mm = 2, .lesions = three_lesions});
    const Result result = engine.analyse(scan.view(), {.keep_filled = true});
    EXPECT_EQ(result.lesions.value().count, 3);
    EXPECT_GT(dice_of(result.lesions->mask, scan.lesions), 0.7);
    if (contrast == Contrast::t1) expect_white_and_filled(result, scan);
  }
}

TEST(Lesions, AreFoundInAFlairOfThickSlices) {
  const MadeUpScan t1 = make_scan({.voxel_mm = 2, .lesions = three_lesions});
  const Grid slices = image::grid_of({84, 100, 28}, shifted(-84, -115, -75).scale(image::Vector(2, 2, 6)));
  const MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .lesions = three_lesions, .seed = 2, .grid = slices});
  const Result result = Engine().analyse(both(t1, flair));
  EXPECT_EQ(result.lesions.value().count, 3);
  EXPECT_GT(dice_of(result.lesions->mask, t1.lesions), 0.7);
}

TEST(Lesions, AreNotFoundInAHealthyBrainNorLookedForUnasked) {
  const MadeUpScan t1 = make_scan();
  Engine engine;
  EXPECT_LT(
      engine.analyse(both(t1, make_scan({.contrast = Contrast::flair, .seed = 2}))).lesions.value().volume_ml,
      0.3);
  EXPECT_LT(engine.analyse(make_scan({.voxel_mm = 2}).view()).lesions.value().volume_ml, 0.3);
  const Result unasked =
      engine.analyse(make_scan({.lesions = three_lesions}).view(), {.find_lesions = false});
  EXPECT_FALSE(unasked.lesions);
  EXPECT_EQ(structure_ml(unasked, lesion_code), 0);
}

TEST(Lesions, ThatAreGivenStayOutOfTheFitWithAndWithoutTheAtlas) {
  MadeUpScan t1 = make_scan({.lesions = {{{-28, -14, 34}, 20}}});
  const MadeUpScan healthy = make_scan();
  // A tumour may be brighter than any tissue.
  for (std::size_t i = 0; i < t1.image.size(); ++i) t1.image[i] *= t1.lesions[i] != 0 ? 1.7F : 1;
  Input input(t1.view());
  input.lesions = ImageView(t1.lesions.data(), t1.grid);
  Engine engine;
  for (const bool use_atlas : {true, false}) {
    SCOPED_TRACE(use_atlas ? "with" : "without");
    const Result result = engine.analyse(input, {.use_atlas = use_atlas, .keep_filled = true});
    const Result without = engine.analyse(healthy.view(), {.use_atlas = use_atlas});
    expect_well_formed(result, nonzero(t1.image));
    EXPECT_TRUE(result.lesions.value().mask == t1.lesions);
    EXPECT_EQ(result.lesions->count, 1);
    for (int k = 1; k < 3; ++k) EXPECT_NEAR(result.classes[k].mean[0] / without.classes[k].mean[0], 1, 0.01);
    expect_white_and_filled(result, t1);
  }
}

}  // namespace
}  // namespace mixel::testing
