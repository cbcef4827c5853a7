// A user's corrections, and refitting a subject that stays on the device.

#include "mixel/corrections.hpp"

#include "pipeline/fixtures.hpp"

namespace mixel::testing {
namespace {

using Codes = std::vector<std::uint8_t>;

void paint_ball(const Grid& grid, const image::Vector& centre, double radius_mm, int code, Codes& codes) {
  codes.resize(grid.voxels());
  image::for_each_voxel(grid, [&](std::size_t i, const image::Vector& place) {
    if ((place - centre).norm() < radius_mm) codes[i] = code;
  });
}

/// Every corrected voxel has its label, and nearly all other voxels of the brain keep theirs.
void expect_obeyed(const Result& result, const Codes& codes, const Result& before) {
  double others = 0;
  double changed = 0;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const int label = result.anatomy.value().labels[i];
    if (codes[i] != uncorrected) {
      ASSERT_EQ(label, codes[i] == not_brain ? 0 : codes[i]);
      ASSERT_EQ(result.labels[i] == 0, codes[i] == not_brain);
      continue;
    }
    others += int(before.labels[i] != 0);
    changed += int(label != before.anatomy.value().labels[i]);
  }
  EXPECT_LT(changed / others, 0.005);
  EXPECT_EQ(result.corrected_voxels, codes.size() - std::ranges::count(codes, uncorrected));
}

void expect_same_maps(const Result& a, const Result& b) {
  EXPECT_TRUE(a.anatomy.value().labels == b.anatomy.value().labels);
  EXPECT_TRUE(a.fractions[1].to_vector() == b.fractions[1].to_vector());
  EXPECT_EQ(a.lesions.value().volume_ml, b.lesions.value().volume_ml);
}

TEST(Corrections, ForceEveryStructureAnywhereAndTheVolumesFollow) {
  const MadeUpScan scan = make_scan({.voxel_mm = 2});
  Engine engine;
  OpenAnalysis open(engine, scan.view(), {.keep_parcels = true});
  const Result before = open.refit();
  EXPECT_FALSE(before.corrected_voxels);

  // The balls lie on a spiral that leaves the brain, and crosses the midline and every tissue.
  Codes codes;
  double turn = 0;
  for (const Structure& structure : before.anatomy.value().structures) {
    const double radius = 20 + 3.2 * turn;
    paint_ball(scan.grid, {radius * std::cos(turn), radius * std::sin(turn) - 15, 10}, 3, structure.code,
               codes);
    turn += 0.6;
  }
  paint_ball(scan.grid, {30, -20, 50}, 8, not_brain, codes);
  const Result result = open.refit(ImageView(codes.data(), scan.grid));
  expect_obeyed(result, codes, before);

  const double mask_ml = scan.grid.voxel_ml() * double(codes.size() - std::ranges::count(result.labels, 0));
  for (const std::vector<Structure>& parts : {result.anatomy->structures, result.anatomy->parcels}) {
    double total_ml = 0;
    for (const Structure& part : parts) total_ml += part.volume_ml;
    EXPECT_NEAR(total_ml, mask_ml, 1e-6);
  }
  const std::vector<float> fluid = result.fractions[0].to_vector();
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const int parcel = result.anatomy->parcel_labels[i];
    ASSERT_EQ(result.anatomy->labels[i], parcel > 2000 ? 42 : parcel > 1000 ? 3 : parcel);
    if (codes[i] == left_ventricle || codes[i] == left_hippocampus) {
      ASSERT_EQ(fluid[i], codes[i] == left_ventricle ? 1 : 0);
    }
  }
}

TEST(Corrections, DeleteAndAddLesionsAndARefitIsAFreshRunToTheBit) {
  const MadeUpScan t1 = make_scan({.voxel_mm = 2, .lesions = {{{26, -10, 30}}}});
  const MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .voxel_mm = 2, .lesions = {{{26, -10, 30}}}});
  Input input(t1.view());
  input.channels.push_back(flair.view());
  Engine engine;
  OpenAnalysis open(engine, input);
  const Result before = open.refit();
  ASSERT_EQ(before.lesions.value().count, 1);

  Codes codes(t1.grid.voxels());
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = before.lesions->mask[i] != 0 ? 41 : 0;
  paint_ball(t1.grid, {-24, 10, 25}, 4, lesion_code, codes);
  paint_ball(t1.grid, {66, -20, 30}, 5, 42, codes);
  input.corrections = ImageView(codes.data(), t1.grid);

  const CancelToken cancel;
  const auto stop = [&](const Progress& progress) {
    if (progress.round == 2) cancel.cancel();
  };
  EXPECT_THROW(open.refit(input.corrections, {.on_progress = stop, .cancel = cancel}), Cancelled);
  const Result preview = open.preview(input.corrections);
  const Result refitted = open.refit(input.corrections);
  expect_obeyed(refitted, codes, before);
  ASSERT_EQ(refitted.lesions.value().count, 1);
  EXPECT_LT(refitted.lesions->parts[0].centre_mm[0], 0);
  for (const Span& span : refitted.profile.spans)
    ASSERT_THAT(span.name, ::testing::Not(::testing::AnyOf("convolve_cube", "advance_field")));

  const Result fresh = engine.analyse(input);
  expect_same_maps(refitted, fresh);
  expect_same_maps(preview, fresh);
  EXPECT_EQ(refitted.quality.value().measures, fresh.quality.value().measures);
  EXPECT_FALSE(preview.quality);
  expect_same_maps(open.refit(), before);
}

TEST(Corrections, ARefitRepeatsTheEmOnlyForAnotherMaskAndOwesNothingToEarlierCalls) {
  const MadeUpScan scan = make_scan({.voxel_mm = 1.5});
  const PipelineOptions options{.model = {.keep_posteriors = true}, .keep_thickness = true};
  Engine engine;
  OpenAnalysis open(engine, scan.view(), options);
  open.refit();
  const auto ball = [&](double x, int code, Codes codes = {}) {
    paint_ball(scan.grid, {x, -15, 25}, 6, code, codes);
    return codes;
  };
  const std::vector<std::pair<Codes, bool>> steps{
      {ball(-25, left_thalamus), false}, {ball(25, left_ventricle), false},
      {ball(25, not_brain), true},       {ball(-25, lesion_code, ball(25, not_brain)), false},
      {ball(-25, not_brain), true},      {Codes(scan.grid.voxels()), true}};
  for (const auto& [codes, changes_mask] : steps) {
    Input input(scan.view());
    input.corrections = ImageView(codes.data(), scan.grid);
    bool has_fitted = false;
    const auto watch = [&](const Progress& progress) {
      has_fitted = has_fitted || progress.stage == "fitting";
    };
    const Result preview = open.preview(input.corrections, {.on_progress = watch});
    EXPECT_EQ(has_fitted, changes_mask);

    const Result refitted = open.refit(input.corrections);
    const Result fresh = engine.analyse(input, options);
    expect_same_maps(preview, fresh);
    expect_same_maps(refitted, fresh);
    EXPECT_TRUE(refitted.posteriors.at(1).to_vector() == fresh.posteriors.at(1).to_vector());
    EXPECT_EQ(refitted.anatomy->thickness.value().mean_mm, fresh.anatomy->thickness.value().mean_mm);
    EXPECT_EQ(refitted.quality.value().measures, fresh.quality.value().measures);
  }
}

TEST(Corrections, ALesionOutlastsAChangeOfTheMaskButForWhatIsTakenOut) {
  const MadeUpScan flair =
      make_scan({.contrast = Contrast::flair, .voxel_mm = 2, .lesions = {{{26, -10, 30}}}});
  Engine engine;
  OpenAnalysis open(engine, flair.view());
  const Lesions before = open.refit().lesions.value();
  ASSERT_EQ(before.count, 1);
  const std::size_t tip = std::ranges::find(before.mask, 1) - before.mask.begin();
  Codes codes(flair.grid.voxels());
  // The first voxel moves the corner of the mask's box, and so every strip.
  codes.front() = left_hippocampus;
  codes[tip] = not_brain;
  Codes expected = before.mask;
  expected[tip] = 0;
  EXPECT_TRUE(open.refit(ImageView(codes.data(), flair.grid)).lesions.value().mask == expected);
}

TEST(Corrections, EvenLargeOnesLeaveDistantVoxelsAlone) {
  const MadeUpScan scan = make_scan();
  Engine engine;
  OpenAnalysis open(engine, scan.view());
  const Result before = open.refit();
  Codes codes;
  paint_ball(scan.grid, {-30, -15, 20}, 22, left_white_matter, codes);
  for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = before.labels[i] != 0 ? codes[i] : uncorrected;
  const std::vector<float> grey = open.refit(ImageView(codes.data(), scan.grid)).fractions[1].to_vector();
  const std::vector<float> earlier = before.fractions[1].to_vector();
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
    if (place.x() > 10) {
      ASSERT_NEAR(grey[i], earlier[i], 0.02);
    }
  });
}

TEST(Corrections, ReachBeyondAMaskAndIntoNan) {
  MadeUpScan scan = make_scan();
  std::ranges::replace(scan.image, 0.0F, NAN);
  Engine engine;
  OpenAnalysis open(engine, scan.view(), {.find_lesions = false});
  const Result before = open.refit();
  Codes codes(scan.grid.voxels());
  codes.front() = left_hippocampus;
  codes.back() = lesion_code;
  const Result result = open.refit(ImageView(codes.data(), scan.grid));
  expect_obeyed(result, codes, before);
  EXPECT_EQ(result.lesions.value().count, 1);
}

TEST(Corrections, ChangeTheThickness) {
  const MadeUpScan scan = make_scan({.voxel_mm = 1.5});
  Engine engine;
  OpenAnalysis open(engine, scan.view(), {.keep_thickness = true});
  const Result before = open.refit();
  // On the left, white matter takes the cortex that lies against it along x.
  const Codes& labels = before.anatomy.value().labels;
  Codes codes(labels.size());
  for (std::size_t i = 1; i + 1 < labels.size(); ++i) {
    if (labels[i] == 3 && (labels[i - 1] == left_white_matter || labels[i + 1] == left_white_matter))
      codes[i] = left_white_matter;
  }
  const Thickness after = open.refit(ImageView(codes.data(), scan.grid)).anatomy.value().thickness.value();
  EXPECT_LT(after.left_mm.value(), before.anatomy->thickness.value().left_mm.value() - 0.3);
  EXPECT_NEAR(after.right_mm.value(), before.anatomy->thickness->right_mm.value(), 0.05);
}

TEST(Corrections, MayBeCroppedAndStoredInAnyOrderButMustBeOnTheVoxels) {
  const image::Affine to_world = turned(17, {1, 2, 3}) * shifted(-40, 7, 11) * Eigen::Scaling(0.9, 1.1, 1.3);
  const Grid grid = image::grid_of({5, 6, 7}, to_world);
  // Its first axis runs down the grid's third from 6, and its second along the grid's first from 1.
  image::Affine to_grid = shifted(1, 2, 6);
  to_grid.linear() << 0, 1, 0, 0, 0, 1, -1, 0, 0;
  std::vector<float> values(2 * 3 * 4);
  values[1 + 2 * (2 + 3 * 3)] = 16.999F;
  const auto read = [&](const image::Affine& motion) {
    return corrections_on(grid, {values.data(), image::grid_of({2, 3, 4}, to_world * motion * to_grid)});
  };
  Codes expected(grid.voxels());
  expected[3 + 5 * (5 + 6 * 5)] = left_hippocampus;
  EXPECT_EQ(read(shifted(0.01, 0, 0)), expected);

  for (const image::Affine& motion :
       {shifted(0.5, 0, 0), shifted(0, 1, 0), turned(5, {0, 0, 1}), image::Affine(Eigen::Scaling(0.5))})
    EXPECT_EQ(refusal_code([&] { read(motion); }), "corrections_misplaced");
  for (const float value : {1.0F, 17.5F, -2.0F, 273.0F, 1006.0F, NAN}) {
    values[0] = value;
    EXPECT_EQ(refusal_code([&] { read(image::Affine::Identity()); }), "unknown_correction") << value;
  }
}

TEST(Corrections, AreNeverIgnored) {
  const Phantom ball = make_phantom();
  const Codes codes(ball.view().grid.voxels(), left_white_matter);
  Input input(ball.view());
  input.corrections = ImageView(codes.data(), ball.view().grid);
  Engine engine;
  EXPECT_EQ(refusal_code([&] { validate(input, PipelineOptions{.use_atlas = false}); }),
            "corrections_need_atlas");
  EXPECT_EQ(refusal_code([&] { engine.analyse(input, {.use_atlas = false}); }), "corrections_need_atlas");
  EXPECT_EQ(refusal_code([&] { engine.analyse(input); }), "corrections_need_atlas");
  EXPECT_EQ(refusal_code([&] { engine.segment(input); }), "corrections_need_atlas");
}

TEST(Corrections, HoldInTheirOwnVisitOfAJointFit) {
  const MadeUpScan first = make_scan();
  const MadeUpScan second = make_scan({.seed = 2});
  Codes codes;
  paint_ball(second.grid, {24, 10, 25}, 6, left_thalamus, codes);
  std::vector<Input> visits{first.view(), second.view()};
  Engine engine;
  const Change before = engine.measure_change(visits);
  visits[1].corrections = ImageView(codes.data(), second.grid);
  const Change change = engine.measure_change(visits);
  expect_obeyed(change.visits[1].result, codes, before.visits[1].result);
  expect_same_maps(change.visits[0].result, before.visits[0].result);
}

}  // namespace
}  // namespace mixel::testing
