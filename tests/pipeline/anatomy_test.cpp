// What the network and the atlas find in one image.

#include <numeric>

#include "pipeline/fixtures.hpp"
#include "stages/find/contrast.hpp"

namespace mixel::testing {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Structures, LieOnTheirSidesWithTheirVolumes) {
  const MadeUpScan scan = make_scan({.voxel_mm = 2});
  const Result result = Engine().analyse(scan.view(), {.keep_parcels = true});
  ASSERT_TRUE(result.anatomy);
  expect_well_formed(result, nonzero(scan.image));
  EXPECT_THAT(result.warnings, IsEmpty());
  EXPECT_GT(mean_dice(result.labels, scan.tissues), 0.85);
  EXPECT_GT(deep_dice(result, scan), 0.85);
  EXPECT_FALSE(result.anatomy->intracranial_ml) << "a stripped brain cannot tell it";

  std::array<double, 256> summed_x{};
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
    const int code = result.anatomy->labels[i];
    const int parcel = result.anatomy->parcel_labels[i];
    summed_x[code] += place.x();
    ASSERT_EQ(code != 0, result.labels[i] != 0);
    ASSERT_EQ(code, parcel > 2000 ? 42 : parcel > 1000 ? 3 : parcel);
  });
  for (const Structure& structure : result.anatomy->structures) {
    SCOPED_TRACE(structure.name);
    EXPECT_TRUE(!structure.name.starts_with("Left") || summed_x[structure.code] <= 0);
    EXPECT_TRUE(!structure.name.starts_with("Right") || summed_x[structure.code] >= 0);
    const double truth = scan.structure_ml[structure.code];
    // The template blurs the cerebellum's leaves into a shade of GM, so it holds no true WM to find there.
    if (structure.name.ends_with("Cerebellum-White-Matter")) continue;
    // The atlas draws these two unlike the experts, whom the network's vote follows. real_scans_test.py has
    // them.
    if (structure.name.ends_with("Caudate") || structure.name == "4th-Ventricle") continue;
    EXPECT_NEAR(structure.volume_ml, truth, 0.25 * truth + 0.5);
  }
  const auto total_ml = [](const auto& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0.0,
                           [](double sum, const auto& part) { return sum + part.volume_ml; });
  };
  EXPECT_NEAR(total_ml(result.anatomy->structures), total_ml(result.classes), 1e-6);
  EXPECT_NEAR(total_ml(result.anatomy->parcels), total_ml(result.classes), 1e-6);
}

TEST(Structures, AreFoundInAHeadTiltedBy40DegreesWithItsOriginFarOff) {
  Engine engine;
  for (const auto& [axis, whole_head] :
       {std::pair(image::Vector(1, 0, 0), true), {{0.3, -1, 0.6}, true}, {{-1, 0.5, 1}, false}}) {
    SCOPED_TRACE(::testing::PrintToString(axis.transpose()));
    const MadeUpScan scan =
        make_scan({.whole_head = whole_head, .pose = shifted(400, -250, 900) * turned(40, axis).scale(0.9)});
    const Result result = engine.analyse(scan.view());
    ASSERT_TRUE(result.anatomy);
    EXPECT_GT(deep_dice(result, scan), 0.78);
    EXPECT_GT(dice_of(result.labels, scan.tissues), 0.94);
    const double brain_ml = std::accumulate(scan.structure_ml.begin(), scan.structure_ml.end(), 0.0);
    EXPECT_NEAR(result.anatomy->intracranial_ml.value_or(0), whole_head ? brain_ml : 0, 0.08 * brain_ml);
  }
}

TEST(Structures, FollowVentriclesSeveralTimesTheAtlass) {
  const auto swell = [](const image::Vector& place) -> image::Vector {
    const image::Vector away = place - image::Vector(0, -12, 20);
    const double nearness = std::exp(-away.cwiseQuotient(image::Vector(38, 70, 26)).squaredNorm() / 2);
    return place - nearness * away.cwiseProduct(image::Vector(0.62, 0.3, 0.66));
  };
  const MadeUpScan scan = make_scan({.voxel_mm = 2.5, .reshape = swell});
  ASSERT_GT(scan.structure_ml[left_ventricle], 3 * make_scan().structure_ml[left_ventricle]);
  const Result result = Engine().analyse(scan.view());
  for (const int code : {left_ventricle, right_ventricle}) {
    EXPECT_NEAR(structure_ml(result, code) / scan.structure_ml[code], 1, 0.2);
    EXPECT_GT(dice_of(result.anatomy->labels, scan.structures, code), 0.78);
  }
  EXPECT_GT(deep_dice(result, scan), 0.75);
}

TEST(Structures, ShowAHippocampusThatIsATenthSmaller) {
  // The left one is squeezed, as in a small person's. The top of the right one has given way to CSF.
  const auto squeeze = [](const image::Vector& place) -> image::Vector {
    const image::Vector along = image::Vector(-0.15, -0.8, 0.58).normalized();
    const image::Vector away = place - image::Vector(-27, -22, -14);
    const image::Vector across = away - away.dot(along) * along;
    return place +
           0.06 * std::exp(-std::pow(across.norm() / 17, 4) - std::pow(away.dot(along) / 40, 4)) * across;
  };
  const AtlasReader reader;
  const auto waste = [&](const image::Point& place, Matter& matter) {
    if (reader.code_at(place, Atlas::gm) != right_hippocampus ||
        reader.code_at(place + image::Point(0, 0, 1, 0), Atlas::gm) == right_hippocampus)
      return;
    matter[Atlas::csf] += std::exchange(matter[Atlas::gm], 0);
  };
  const MadeUpScan healthy = make_scan({.voxel_mm = 1.5});
  const MadeUpScan shrunk = make_scan({.voxel_mm = 1.5, .reshape = squeeze, .alter = waste, .seed = 2});
  Engine engine;
  const Result before = engine.analyse(healthy.view());
  const Result after = engine.analyse(shrunk.view());
  // A thin layer of CSF under white matter passes in part for GM, so some of that loss goes unseen.
  for (const auto& [code, least_seen] : {std::pair(left_hippocampus, 0.75), {right_hippocampus, 0.5}}) {
    const double lost = 1 - shrunk.structure_ml[code] / healthy.structure_ml[code];
    const double measured = 1 - structure_ml(after, code) / structure_ml(before, code);
    EXPECT_NEAR(lost, 0.1, 0.025);
    EXPECT_GT(measured / lost, least_seen) << code;
    EXPECT_LT(measured / lost, 1.25) << code;
  }
}

TEST(Structures, DoNotDependOnTheOrderOrDirectionOfTheAxes) {
  const MadeUpScan scan = make_scan({.voxel_mm = 2.5, .pose = turned(8, {1, 1, 0}).scale(0.92)});
  Engine engine;
  const Result plain = engine.analyse(scan.view());
  const auto [width, height, depth] = scan.grid.size;
  const auto last = [](std::size_t size) { return static_cast<double>(size - 1); };
  const std::array<std::pair<std::array<std::size_t, 3>, Orientation>, 2> storages{
      {{scan.grid.size, {{{-1, 0, 0, last(width)}, {0, 1, 0, 0}, {0, 0, 1, 0}}}},
       {{height, depth, width}, {{{0, 0, 1, 0}, {-1, 0, 0, last(height)}, {0, -1, 0, last(depth)}}}}}};
  for (const auto& [size, to_plain] : storages) {
    const auto restored = [&, &size = size, &to_plain = to_plain](const auto& voxels) {
      auto stored = voxels;
      image::for_each_voxel(image::grid_of(size, image::affine_of(to_plain)), [&](std::size_t i,
                                                                                  const image::Vector& at) {
        stored[i] = voxels[std::lrint((at.z() * scan.grid.size[1] + at.y()) * scan.grid.size[0] + at.x())];
      });
      return stored;
    };
    const std::vector<float> voxels = restored(scan.image);
    const Grid grid = image::grid_of(size, image::voxel_to_world(scan.grid) * image::affine_of(to_plain));
    const Result result = engine.analyse(ImageView(voxels.data(), grid));
    EXPECT_LT(differing_share(result.labels, restored(plain.labels)), 0.002);
    EXPECT_LT(differing_share(result.anatomy.value().labels, restored(plain.anatomy.value().labels)), 0.005);
    for (const int code : {left_hippocampus, right_hippocampus, left_thalamus, right_ventricle})
      EXPECT_NEAR(structure_ml(result, code), structure_ml(plain, code), 0.03 * structure_ml(plain, code))
          << code;
  }
}

TEST(Structures, AreFoundUnderAHeaderWithWrongAxesWhichIsDoubted) {
  MadeUpScan scan = make_scan({.whole_head = true});
  Engine engine;
  const Result right = engine.analyse(scan.view());
  EXPECT_THAT(codes_of(right), Not(Contains("orientation_doubtful")));
  const image::Affine to_world = image::voxel_to_world(scan.grid);
  for (const image::Affine& error : {turned(180, {0, 0, 1}), turned(90, {1, 0, 0}), turned(120, {1, 1, 1})}) {
    scan.grid = image::grid_of(scan.grid.size, error * to_world);
    const Result wrong = engine.analyse(scan.view());
    EXPECT_THAT(codes_of(wrong), Contains("orientation_doubtful"));
    EXPECT_THAT(wrong.contrasts, ::testing::ElementsAre(Contrast::t1));
    EXPECT_NEAR(wrong.classes[2].volume_ml / right.classes[2].volume_ml, 1, 0.02);
    EXPECT_GT(deep_dice(wrong, scan), 0.78);
  }
}

TEST(Slices, ThatDifferInBrightnessAreLevelledAndTheBiasFieldTellsIt) {
  const image::Affine to_world = shifted(-80, -110, -75) * Eigen::Scaling(image::Vector(2, 2, 5));
  MadeUpScan scan = make_scan({.grid = image::grid_of({80, 96, 32}, to_world)});
  Engine engine;
  const Result even = engine.analyse(scan.view());
  EXPECT_THAT(codes_of(even), Not(Contains("slices_levelled")));
  constexpr std::size_t plane = std::size_t{80} * 96;
  for (std::size_t i = 0; i < scan.image.size(); ++i) scan.image[i] *= i / plane % 2 == 0 ? 1.08F : 0.92F;
  const Result striped = engine.analyse(scan.view(), {.model = {.keep_bias = true}});
  EXPECT_THAT(codes_of(striped), Contains("slices_levelled"));
  EXPECT_GT(dice_of(striped.labels, even.labels, 3), 0.95);
  const std::vector<float> bias = striped.bias.at(0).to_vector();
  constexpr std::size_t middle = 16 * plane + plane / 2 + 40;
  EXPECT_NEAR(bias[middle] / bias[middle + plane], 1.08 / 0.92, 0.03);
  EXPECT_THAT(codes_of(engine.analyse(scan.view(), {.model = {.estimate_bias = false}})),
              Not(Contains("slices_levelled")));
}

TEST(IntracranialVolume, IncludesWhatTheViewCutsOff) {
  Engine engine;
  const auto up_to = [&](std::size_t slices) {
    const Grid grid = image::grid_of({64, 76, slices}, shifted(-96, -128, -90).scale(3.0));
    return engine.analyse(make_scan({.whole_head = true, .grid = grid}).view())
        .anatomy.value()
        .intracranial_ml.value();
  };
  EXPECT_NEAR(up_to(49) / up_to(64), 1, 0.02);
}

TEST(Network, IsNamedInTheResultUnlessItWasNotRun) {
  Engine engine;
  EXPECT_EQ(engine.analyse(make_scan().view()).network.value().name, "mixel-unet");
  EXPECT_FALSE(engine.analyse(make_scan().view(), {.use_atlas = false}).network);
  EXPECT_TRUE(engine.analyse(make_scan({.whole_head = true}).view(), {.use_atlas = false}).network);
}

class Contrasts : public ::testing::TestWithParam<Contrast> {};

TEST_P(Contrasts, AreRecognisedAndSegmentedInABrainAndInAHead) {
  Engine engine;
  for (const bool whole_head : {false, true}) {
    SCOPED_TRACE(whole_head ? "head" : "brain");
    const MadeUpScan scan = make_scan({.contrast = GetParam(), .whole_head = whole_head, .noise = 0.02});
    const Result result = engine.analyse(scan.view());
    EXPECT_THAT(result.contrasts, ::testing::ElementsAre(GetParam()));
    EXPECT_EQ(std::ranges::count(codes_of(result), "contrast_recognised"),
              GetParam() == Contrast::t1 ? 0 : 1);
    EXPECT_EQ(result.extracted, whole_head);
    EXPECT_GT(dice_of(result.labels, scan.tissues), 0.94);
    EXPECT_GT(dice_of(result.labels, scan.tissues, 2), 0.7);
    EXPECT_GT(dice_of(result.labels, scan.tissues, 3), 0.75);
    EXPECT_TRUE(result.anatomy) << ::testing::PrintToString(result.warnings);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Contrasts,
                         ::testing::Values(Contrast::t1, Contrast::t2, Contrast::pd, Contrast::flair),
                         [](const auto& tested) { return stages::contrast_title(tested.param); });

TEST(GivenContrast, IsFollowedAndWarnedOfIfTheImageContradictsIt) {
  const MadeUpScan scan = make_scan({.contrast = Contrast::t2});
  Engine engine;
  const Result wrong = engine.analyse(scan.view(), {.contrast = Contrast::t1});
  EXPECT_EQ(wrong.contrasts.at(0), Contrast::t1);
  EXPECT_THAT(wrong.warnings, Contains(::testing::HasSubstr("looks like a T2")));
  EXPECT_THAT(codes_of(engine.analyse(scan.view(), {.contrast = Contrast::t2})),
              Not(Contains(::testing::StartsWith("contrast_"))));
}

void expect_intensities_alone(const ImageView& image, const std::string& cause,
                              Contrast contrast = Contrast::t1) {
  Engine engine;
  const Result result = engine.analyse(image, {.keep_standard_space = true});
  EXPECT_FALSE(result.anatomy);
  EXPECT_FALSE(result.lesions);
  EXPECT_THAT(codes_of(result), Contains("atlas_does_not_fit"));
  EXPECT_THAT(result.warnings, Contains(::testing::HasSubstr(cause)));
  EXPECT_EQ(differing_share(result.labels,
                            engine.analyse(image, {.contrast = contrast, .use_atlas = false}).labels),
            0);
}

TEST(NoAtlas, FitsAPhantomOfABrainsSize) {
  for (const std::array<double, 3>& means : {std::array{35.0, 85.0, 125.0}, {200.0, 95.0, 70.0}}) {
    Phantom phantom = make_phantom({.size = {48, 60, 46}, .means = means});
    phantom.grid = image::grid_of(phantom.grid.size, image::Affine(Eigen::Scaling(3.0)));
    expect_intensities_alone(phantom.view(), "human", means[0] < means[2] ? Contrast::t1 : Contrast::t2);
  }
}

TEST(NoAtlas, FitsABrainOfAMonkeysSize) {
  const ScanOptions monkey{.voxel_mm = 1.3, .pose = image::Affine(Eigen::Scaling(0.4))};
  expect_intensities_alone(make_scan(monkey).view(), "atlas could not be used");
}

TEST(NoAtlas, FitsAThinSlab) {
  for (const std::size_t slices : {1, 6}) {
    const Grid slab = image::grid_of({80, 96, slices}, shifted(-80, -110, 5).scale(2.0));
    expect_intensities_alone(make_scan({.grid = slab}).view(), "atlas could not be used");
  }
}

TEST(NoAtlas, FitsAnImageWithNoOrientation) {
  MadeUpScan scan = make_scan();
  scan.grid.orientation.reset();
  expect_intensities_alone(scan.view(), "no orientation");
}

TEST(NoAtlas, ServesTheReleasedCallWhichIgnoresAnOrientation) {
  MadeUpScan scan = make_scan();
  Engine engine;
  Input input(scan.view());
  // Where analyse() would resample it.
  input.mask = ImageView(scan.tissues.data(), image::grid_of(scan.grid.size, shifted(30, 0, 0)));
  const Result oriented = engine.segment(input);
  scan.grid.orientation.reset();
  const Result bare = engine.segment(scan.view());
  EXPECT_FALSE(oriented.anatomy || oriented.lesions);
  EXPECT_EQ(oriented.warnings, bare.warnings);
  EXPECT_TRUE(oriented.fractions[1].to_vector() == bare.fractions[1].to_vector());
}

TEST(StandardSpace, KeepsVolumesAndItsTransformsInvertEachOther) {
  const ScanOptions options{.voxel_mm = 2.5, .pose = shifted(9, 30, -20) * turned(15, {1, 0, 1}).scale(0.88)};
  const MadeUpScan scan = make_scan(options);
  const Result result = Engine().analyse(scan.view(), {.keep_standard_space = true});
  const StandardSpace& space = result.anatomy.value().standard_space.value();
  for (int k = 0; k < 3; ++k) {
    const std::vector<float> map = space.modulated[k].to_vector();
    const double ml = std::accumulate(map.begin(), map.end(), 0.0) * space.grid.voxel_ml();
    EXPECT_NEAR(ml / result.classes[k].volume_ml, 1, 0.015) << result.classes[k].name;
  }

  const auto read = [](const std::array<VoxelMap, 3>& maps) {
    return std::array{maps[0].to_vector(), maps[1].to_vector(), maps[2].to_vector()};
  };
  const auto there = read(result.anatomy->standard_space->to_atlas);
  const auto back = read(space.to_subject);
  const image::Trilinear voxels(space.grid);
  const image::PointMap to_voxel(image::voxel_to_world(space.grid).inverse());
  const image::Affine unposed = options.pose.inverse();
  std::vector<float> round_trips;
  std::vector<float> errors;
  image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
    if (scan.tissues[i] == 0) return;
    const image::Vector in_atlas = place + image::Vector(there[0][i], there[1][i], there[2][i]);
    image::Vector returned = in_atlas;
    voxels.around(to_voxel(image::point_of(in_atlas)), [&](int at, float weight) {
      for (int a = 0; a < 3; ++a) returned[a] += weight * back[a][at];
    });
    round_trips.push_back((returned - place).norm());
    errors.push_back((in_atlas - place_in_atlas(options, unposed * place)).norm());
  });
  EXPECT_LT(image::quantile(round_trips, 0.99), 0.15);
  EXPECT_LT(image::quantile(round_trips, 1), 1);
  EXPECT_LT(image::quantile(errors, 0.5), 1);
}

}  // namespace
}  // namespace mixel::testing
