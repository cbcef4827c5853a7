// The change of the lobes, the parcels and the thickness, from made-up results.

#include "stages/change/cortex_change.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/thread_pool.hpp"

namespace mixel::stages {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsNan;

/// Each plane of a visit's grid is a parcel of 10 ml and 2.5 mm, and all are one lobe.
class CortexChange : public ::testing::Test {
 protected:
  static constexpr std::size_t parcels = 60;

  CortexChange() {
    Visit visit{.result = {.grid = {{20, 20, parcels}}},
                .from_midway = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                .volumes = {{"GM", 700, 0, 0.5}, {"cortex", 10.0 * parcels, 0, 0.5}, {"WM", 500, 0, 0.5}}};
    Anatomy anatomy{.labels = std::vector<std::uint8_t>(visit.result.grid.voxels(), 3),
                    .structures = {{3, "cortex"}},
                    .parcels = {{3, "cortex"}},
                    .lobes = {{"lobe", 10.0 * parcels}}};
    Thickness thickness{.mean_mm = 2.5, .left_mm = 2.5, .lobes = {{"lobe", 2.5}}};
    for (std::size_t k = 0; k < parcels; ++k) {
      anatomy.parcel_labels.insert(anatomy.parcel_labels.end(), 400, 1000 + k);
      anatomy.parcels.push_back({1000 + int(k), std::to_string(k), {}, 10});
      thickness.regions.push_back({std::to_string(k), 2.5});
    }
    anatomy.thickness = thickness;
    visit.result.anatomy = anatomy;
    given.visits.assign(3, visit);
  }

  Anatomy& anatomy(std::size_t v) { return given.visits[v].result.anatomy.value(); }

  Change measured(Likeness likeness = Likeness::alike) const {
    Change change = given;
    support::ThreadPool pool(1);
    add_cortex_changes(change, likeness, {pool, {}});
    return change;
  }

  template <class Part>
  static Part named(const std::vector<Part>& parts, const std::string& name) {
    return parts.at(std::ranges::find(parts, name, &Part::name) - parts.begin());
  }

  Change given;
};

TEST_F(CortexChange, OneRegionsLossStaysThereAndASegmentationsBiasIsLeftOut) {
  // The field read the true loss of 2 ml. The later segmentation also gives all cortex 5% too much.
  given.visits[1].volumes[1].volume_ml -= 2;
  anatomy(1).parcels[1].volume_ml = 8;
  anatomy(1).lobes[0].volume_ml = 598 * 1.05;
  for (Structure& parcel : anatomy(1).parcels) parcel.volume_ml *= 1.05;
  anatomy(1).thickness.value().regions[0].mm = 2;
  const Change change = measured();
  const Visit& later = change.visits[1];
  EXPECT_NEAR(named(later.volumes, "0").change_percent, -20, 1e-9);
  EXPECT_NEAR(named(later.volumes, "1").change_percent, 0, 1e-9);
  EXPECT_NEAR(named(later.volumes, "lobe").change_percent, -1.0 / 3, 1e-9);
  EXPECT_NEAR(named(later.thickness, "0").change_percent, -20, 1e-9);
  EXPECT_TRUE(named(later.volumes, "0").exceeds_uncertainty() &&
              named(later.thickness, "0").exceeds_uncertainty());
  EXPECT_THAT(named(later.thickness, "right"), FieldsAre("right", IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(named(change.visits[0].thickness, "mean"), FieldsAre("mean", 2.5, 0, 0));
  EXPECT_EQ(named(change.visits[2].volumes, "0").change_percent, 0);
}

TEST_F(CortexChange, TheIntervalWidensWithTheScatterAndForUnlikeScans) {
  std::mt19937 random(1);
  for (RegionThickness& region : anatomy(1).thickness.value().regions)
    region.mm = 2.5 * std::normal_distribution(1.0, 0.04)(random);
  const Change change = measured();
  const std::vector<ThicknessChange>& noisy = change.visits[1].thickness;
  EXPECT_LE(std::ranges::count_if(noisy, &ThicknessChange::exceeds_uncertainty), parcels / 10);
  const double quiet = named(change.visits[2].thickness, "7").uncertainty_percent;
  EXPECT_GT(quiet, 0);
  EXPECT_GT(named(noisy, "7").uncertainty_percent, 2 * quiet);
  EXPECT_GT(named(measured(Likeness::unlike).visits[2].thickness, "7").uncertainty_percent, 2 * quiet);
}

TEST_F(CortexChange, AThinningCountsOnlyIfTheFieldBearsItOut) {
  for (const std::size_t v : {1, 2}) anatomy(v).thickness.value().mean_mm *= 0.96;
  given.visits[2].volumes[1].volume_ml *= 0.96;
  const Change change = measured();
  EXPECT_FALSE(change.visits[1].thickness.at(0).exceeds_uncertainty());
  EXPECT_TRUE(change.visits[2].thickness.at(0).exceeds_uncertainty());
}

TEST_F(CortexChange, TheScannersDriftIsNoChangeOfThickness) {
  given.visits[1].drift_percent = 100 * (std::pow(1.01, 3) - 1);
  anatomy(1).thickness.value().mean_mm *= 1.01;
  EXPECT_NEAR(measured().visits[1].thickness.at(0).change_percent, 0, 1e-9);
}

TEST_F(CortexChange, AWithheldThicknessIsNotCompared) {
  const auto withhold = [&](std::size_t v) {
    anatomy(v).thickness.reset();
    given.visits[v].result.notices = {{"thickness_withheld", "Too coarse."}};
  };
  withhold(1);
  const Change change = measured();
  EXPECT_THAT(change.visits[1].thickness,
              ::testing::AllOf(::testing::SizeIs(4 + parcels),
                               ::testing::Each(FieldsAre(::testing::_, IsNan(), IsNan(), IsNan()))));
  EXPECT_EQ(change.visits[2].thickness.at(0).change_percent, 0);
  EXPECT_EQ(named(change.visits[1].volumes, "lobe").change_percent, 0);
  EXPECT_THAT(change.notices,
              ElementsAre(FieldsAre("thickness_not_compared", "Visit 2: Too coarse.", Notice::Level::note)));
  withhold(0);
  EXPECT_THAT(measured().visits[2].thickness.at(0), FieldsAre("mean", 2.5, IsNan(), IsNan()));
}

TEST_F(CortexChange, WhatOneVisitDoesNotShowIsNotCompared) {
  Result& cut = given.visits[1].result;
  cut.grid.size[2] -= 1;
  anatomy(1).parcel_labels.resize(cut.grid.voxels());
  anatomy(1).parcels.back().volume_ml = 1;
  const Change change = measured();
  const Visit& later = change.visits[1];
  for (const char* name : {"59", "lobe"}) {
    EXPECT_THAT(named(later.volumes, name).change_percent, IsNan());
    EXPECT_THAT(named(later.thickness, name).change_percent, IsNan());
  }
  EXPECT_EQ(named(later.volumes, "58").change_percent, 0);
  EXPECT_EQ(change.notices.at(0).code, "cortex_partly_seen");
}

}  // namespace
}  // namespace mixel::stages
