// Engine::measure_change on made-up visits, whose changes are known.

#include "pipeline/fixtures.hpp"

namespace mixel::testing {
namespace {

using ::testing::Contains;
using ::testing::Not;

ScanOptions visit_of(ScanOptions person, unsigned number) {
  person.voxel_mm = 2;
  person.noise = 0.02;
  person.seed = number;
  person.bias = 0.3 - 0.15 * number;
  person.pose =
      shifted(3.0 * number, -2.0 * number, 1) * turned(4.0 * number, {1, 2.0 - number, 3}) * person.pose;
  return person;
}

/// The brain loses that share of its volume, and the scalp stays.
ScanOptions with_loss(ScanOptions person, double loss) {
  person.reshape = [stretch = std::cbrt(1 / (1 - loss))](const image::Vector& place) -> image::Vector {
    const image::Vector centre(0, -17, 5);
    return centre + stretch * (place - centre);
  };
  return person;
}

const VolumeChange& part_of(const Visit& visit, const std::string& name) {
  return visit.volumes.at(std::ranges::find(visit.volumes, name, &VolumeChange::name) -
                          visit.volumes.begin());
}

std::vector<std::string> codes_in(const Change& change) {
  std::vector<std::string> codes;
  std::ranges::transform(change.notices, std::back_inserter(codes), &Notice::code);
  return codes;
}

Change change_of(const std::vector<MadeUpScan>& scans, const EngineOptions& engine = {},
                 const Control& control = {}) {
  std::vector<Input> visits;
  visits.reserve(scans.size());
  for (const MadeUpScan& scan : scans) visits.emplace_back(scan.view());
  return Engine(engine).measure_change(visits, {}, control);
}

TEST(Change, ReadsALossOverThreeVisitsAndNoneInARescan) {
  std::vector<double> done;
  const Change change = change_of(
      {make_scan(visit_of({}, 1)), make_scan(visit_of({}, 2)), make_scan(visit_of(with_loss({}, 0.02), 3))},
      {}, {.on_progress = [&](const Progress& progress) { done.push_back(progress.done); }});
  EXPECT_TRUE(std::ranges::is_sorted(done));
  EXPECT_EQ(done.back(), 1);
  EXPECT_EQ(part_of(change.visits[0], "parenchyma").change_percent, 0);
  EXPECT_NEAR(part_of(change.visits[1], "parenchyma").change_percent, 0, 0.25);
  EXPECT_FALSE(part_of(change.visits[1], "parenchyma").exceeds_uncertainty());
  EXPECT_NEAR(part_of(change.visits[2], "parenchyma").change_percent, -2, 0.25);
  EXPECT_TRUE(part_of(change.visits[2], "parenchyma").exceeds_uncertainty());
  EXPECT_FALSE(change.visits[0].lesions);
  EXPECT_THAT(change.visits[2].lesions.value().parts, ::testing::IsEmpty());
  EXPECT_THAT(codes_in(change), Contains("drift_unknown"));
}

TEST(Change, DoesNotDependOnTheOrderOrOnTheMemory) {
  const std::vector scans{make_scan(visit_of({}, 1)), make_scan(visit_of(with_loss({}, 0.01), 2))};
  const Change forward = change_of(scans);
  const Change backward = change_of({scans[1], scans[0]}, {.memory_mb = 128});
  EXPECT_LE(backward.visits[0].result.profile.device_memory_mb, 128);
  for (std::size_t k = 0; k < forward.visits[1].volumes.size(); ++k) {
    const VolumeChange& there = forward.visits[1].volumes[k];
    EXPECT_NEAR((100 + there.change_percent) * (100 + backward.visits[1].volumes[k].change_percent) / 100,
                100, 0.02)
        << there.name;
  }
  const Change same = change_of({scans[0], scans[0]});
  for (const VolumeChange& part : same.visits[1].volumes)
    EXPECT_NEAR(part.change_percent, 0, 1e-4) << part.name;
}

TEST(Change, RemovesTheDriftThatTheSkullShows) {
  ScanOptions drifted = visit_of({.whole_head = true}, 2);
  drifted.pose = Eigen::Scaling(1.01, 1.005, 1.0) * drifted.pose;
  const Change change = change_of({make_scan(visit_of({.whole_head = true}, 1)), make_scan(drifted)});
  EXPECT_NEAR(change.visits[1].drift_percent.value(), 1.5, 0.25);
  EXPECT_NEAR(part_of(change.visits[1], "parenchyma").change_percent, 0, 0.25);
  EXPECT_EQ(change.visits[0].result.anatomy->intracranial_ml.value(),
            change.visits[1].result.anatomy->intracranial_ml);
}

TEST(Change, TellsTheFourKindsOfLesionChangeInAFurtherImage) {
  const std::array<image::Vector, 4> places{{{-26, 22, 22}, {27, -20, 34}, {-28, -48, 28}, {25, 18, 26}}};
  const std::array<std::vector<PaintedLesion>, 2> lesions{
      {{{places[1], 4.5}, {places[2], 8}, {places[3], 5}},
       {{places[0], 5}, {places[1], 8}, {places[2], 4.5}}}};
  std::vector<MadeUpScan> scans;
  std::vector<Input> visits(2);
  for (unsigned v = 0; v < 2; ++v) {
    for (const Contrast contrast : {Contrast::t1, Contrast::flair})
      visits[v].channels.push_back(
          scans
              .emplace_back(
                  make_scan(visit_of({.contrast = contrast, .warp_mm = 0, .lesions = lesions.at(v)}, v + 1)))
              .view());
  }
  const Change change = Engine().measure_change(visits);
  const LesionChanges& found = change.visits[1].lesions.value();
  EXPECT_EQ(change.contrast, Contrast::t1);
  EXPECT_EQ(found.contrast, Contrast::flair);
  ASSERT_EQ(found.parts.size(), 4);
  for (std::size_t k = 0; k < 4; ++k) {
    const auto& [kind, tissue] = found.parts[k];
    EXPECT_EQ(kind, lesion_change_kinds.at(k));
    EXPECT_LT((image::Vector(tissue.centre_mm.data()) - visit_of({}, 2).pose * places.at(k)).norm(), 3)
        << kind_name(kind);
    EXPECT_NEAR(double(std::ranges::count(found.labels, k + 1)) * scans[2].grid.voxel_ml(), tissue.volume_ml,
                1e-6);
  }
}

TEST(Change, CountsALesionWithASatelliteOnce) {
  const ScanOptions person{.contrast = Contrast::flair, .warp_mm = 0};
  ScanOptions later = person;
  later.lesions = {{{27, -26, 34}, 4}, {{27, -15.5, 34}, 3}, {{-27, -20, 34}, 3}};
  const Change change = change_of({make_scan(visit_of(person, 1)), make_scan(visit_of(later, 2))});
  EXPECT_EQ(change.visits[1].lesions.value().parts.size(), 2);
}

TEST(Change, ComparesUnlikeVisitsOnWhatTheyShareAndSaysSo) {
  const MadeUpScan first = make_scan(visit_of({}, 1));
  ScanOptions thick = visit_of({}, 2);
  thick.grid =
      image::grid_of({95, 110, 40}, Eigen::Translation3d(-88, -130, -86) * Eigen::Scaling(2.0, 2.0, 4.5));
  for (const auto& [later, code] :
       {std::pair{thick, "voxels_differ"}, {visit_of({.contrast = Contrast::t2}, 2), "no_shared_contrast"}}) {
    const Change change = change_of({first, make_scan(later)});
    EXPECT_THAT(codes_in(change), Contains(code));
    EXPECT_NE(change.verdict, Verdict::pass);
    EXPECT_FALSE(part_of(change.visits[1], "parenchyma").exceeds_uncertainty()) << code;
    EXPECT_EQ(change.visits[1].lesions.has_value(), later.contrast == Contrast::t1);
    EXPECT_EQ(std::ranges::count(codes_in(change), "lesions_not_compared"),
              later.contrast == Contrast::t1 ? 0 : 1);
  }
}

TEST(Change, MeasuresVentriclesWhoseFluidIsZeroInAFurtherImage) {
  const auto widened = [](const image::Vector& place) -> image::Vector {
    const image::Vector from_middle = place - image::Vector(0, -10, 16);
    return place - 0.05 * std::exp(-std::pow(from_middle.norm() / 55, 4)) * from_middle;
  };
  std::vector scans{
      make_scan(visit_of({.contrast = Contrast::flair, .whole_head = true}, 1)),
      make_scan(visit_of({.contrast = Contrast::flair, .whole_head = true, .reshape = widened}, 2)),
      make_scan(visit_of({.whole_head = true, .reshape = widened}, 2))};
  for (int v = 0; v < 2; ++v) {
    for (float& value : scans[v].image) value = std::max(value - 22, 0.0F);
  }
  Input later(scans[2].view());
  later.channels.push_back(scans[1].view());
  const Change change = Engine().measure_change({scans[0].view(), later});
  const double truth =
      100 * (scans[1].structure_ml[left_ventricle] / scans[0].structure_ml[left_ventricle] - 1);
  EXPECT_NEAR(part_of(change.visits[1], "Left-Lateral-Ventricle").change_percent, truth, 0.3 * truth);
  EXPECT_THAT(codes_in(change),
              ::testing::AllOf(Contains("images_differ"), Not(Contains("no_shared_contrast"))));
}

TEST(Change, RefusesWhatItCannotMeasure) {
  const MadeUpScan scan = make_scan(visit_of({}, 1));
  const auto other_folds = [](const image::Vector& p) -> image::Vector {
    return p + 5 * image::Vector(std::sin(p.y() / 8), std::sin(p.z() / 7), std::sin(p.x() / 9));
  };
  const MadeUpScan stranger = make_scan(visit_of({.reshape = other_folds}, 2));
  const std::vector<float> blank(scan.image.size());
  Engine engine;
  const auto refusal = [&](const std::vector<Input>& visits, const PipelineOptions& options = {}) {
    return refusal_code([&] { engine.measure_change(visits, options); });
  };
  EXPECT_EQ(refusal({scan.view(), stranger.view()}), "not_one_person");
  EXPECT_EQ(refusal({scan.view()}), "visit_count");
  EXPECT_EQ(refusal(std::vector<Input>(most_visits + 1, scan.view())), "visit_count");
  EXPECT_EQ(refusal({scan.view(), scan.view()}, {.use_atlas = false}), "change_needs_atlas");
  EXPECT_THAT(
      [&] {
        engine.measure_change({scan.view(), ImageView(blank.data(), scan.grid)});
      },
      ::testing::ThrowsMessage<InputError>(::testing::StartsWith("Visit 2: ")));
  const CancelToken cancel;
  const auto stop = [&](const Progress& progress) {
    if (progress.stage == "comparing the visits") cancel.cancel();
  };
  EXPECT_THROW(engine.measure_change({scan.view(), scan.view()}, {}, {.on_progress = stop, .cancel = cancel}),
               Cancelled);
}

}  // namespace
}  // namespace mixel::testing
