// Faults and diseases that lie in one place, and images that are not what they should be.

#include <random>

#include "quality/fixtures.hpp"

namespace mixel::testing {
namespace {

using ::testing::Contains;
using ::testing::Not;

MadeUpScan without(const std::vector<int>& codes, float blank, MadeUpScan scan = good_scan()) {
  for (std::size_t i = 0; i < scan.image.size(); ++i) {
    if (std::ranges::count(codes, scan.structures[i]) > 0) scan.image[i] = blank;
  }
  return scan;
}

/// From the place of the first reason.
double distance_mm(const Result& result, const image::Vector& place) {
  const std::array<std::size_t, 3> voxel = result.quality.value().places.at(0).value();
  return (image::voxel_to_world(result.grid) * image::Vector(voxel[0], voxel[1], voxel[2]) - place).norm();
}

TEST(MissingPart, IsNamedWhetherItIsZeroOrNaN) {
  const std::vector cerebellum{7, 8, 15, 16, 46, 47};
  EXPECT_THAT(analysed(without(cerebellum, 0).view()), blames("part_missing", "cerebellum"));
  EXPECT_THAT(analysed(without(cerebellum, NAN, good_head()).view()), blames("part_missing", "cerebellum"));
  EXPECT_THAT(analysed(without({17}, NAN).view()), blames("part_missing", "left hippocampus"));
  EXPECT_THAT(analysed(without({49}, 0).view()), blames("part_missing", "right thalamus"));
}

TEST(MissingPart, MayBeScatteredVoxels) {
  for (const MadeUpScan* scan : {&good_scan(), &good_head()}) {
    std::mt19937 random(1);
    const auto holed = [&](float value, const auto& /*place*/) { return random() % 16 == 0 ? NAN : value; };
    EXPECT_THAT(reasons_of(analysed(spoilt(holed, *scan).view())), Contains("part_missing"));
  }
}

TEST(LostSignal, IsNamedWithItsPlace) {
  const image::Vector metal(-30, 45, 10);
  const MadeUpScan scan = spoilt([&](float value, const auto& place) {
    return value * (1 - 0.95 * std::exp(-std::pow((place - metal).norm() / 32, 4)));
  });
  const Result result = analysed(scan.view());
  ASSERT_THAT(result, blames("signal_lost", "left frontal lobe"));
  EXPECT_LT(distance_mm(result, metal), 20);
  EXPECT_THAT(reasons_of(result), Not(Contains("unexplained_tissue")));
}

TEST(DamagedSlices, AreNamedAlongAnyAxis) {
  for (int axis = 0; axis < 3; ++axis) {
    const MadeUpScan scan =
        spoilt([=](float value, const auto& place) { return std::abs(place[axis] - 20) < 4 ? 0 : value; },
               good_head());
    EXPECT_THAT(analysed(scan.view()), blames("damaged_slices")) << axis;
  }
}

TEST(DamagedSlices, MayBeMissingOrRepeated) {
  ScanOptions options = sharp_scan();
  options.voxel_mm = 1.4;
  const MadeUpScan scan = make_scan(options);
  EXPECT_THAT(reasons_of(analysed(scan.view())), Not(Contains("damaged_slices")));
  const auto plane = std::ptrdiff_t(scan.grid.size[0] * scan.grid.size[1]);
  const auto middle = scan.image.begin() + plane * std::ptrdiff_t(scan.grid.size[2] / 2);
  for (const int slices : {-8, 8}) {
    std::vector<float> voxels(scan.image.begin(), middle);
    voxels.insert(voxels.end(), middle - plane * slices, scan.image.end());
    Grid grid = scan.grid;
    grid.size[2] += slices;
    EXPECT_THAT(analysed(ImageView(voxels.data(), grid)), blames("damaged_slices", "breaks off")) << slices;
  }
}

/// Its tissue is of one intensity, with the scan's noise.
MadeUpScan with_mass(const image::Vector& centre, double radius_mm, double intensity) {
  std::mt19937 random(1);
  std::normal_distribution<double> tissue(intensity, 3);
  return spoilt([&](float value, const auto& place) {
    return (place - centre).norm() < radius_mm ? tissue(random) : value;
  });
}

TEST(UnexplainedTissue, IsPlacedAndCountedInNoVolume) {
  const Result healthy = analysed(good_scan().view());
  EXPECT_FALSE(healthy.unexplained);
  // A glioma in the white matter, and an infarct that reaches the surface.
  for (const auto& [centre, intensity] : {std::pair{image::Vector(26, 12, 26), 66}, {{-48, -40, 28}, 52}}) {
    SCOPED_TRACE(intensity);
    const MadeUpScan scan = with_mass(centre, 20, intensity);
    const Result result = analysed(scan.view());
    ASSERT_THAT(result, blames("unexplained_tissue", centre.x() > 0 ? " right " : " left "));
    EXPECT_LT(distance_mm(result, centre), 10);
    double painted = 0;
    double counted = 0;
    image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
      if (result.unexplained.value().mask[i] != 0) {
        ASSERT_EQ(result.labels[i] + result.anatomy.value().labels[i], 0);
        // It may take some of the nuclei beside it, which are as bright.
        ASSERT_LT((place - centre).norm(), 20 + 15);
      }
      if (scan.image[i] == good_scan().image[i]) return;
      painted += scan.grid.voxel_ml();
      counted += result.labels[i] > 1 ? scan.grid.voxel_ml() : 0;
    });
    EXPECT_LT(counted / painted, 0.15);
    EXPECT_GT(result.unexplained.value().volume_ml / painted, 0.7);
  }
}

TEST(GivenLesions, AreDoubtedUnlessTheyLieOnDisease) {
  const auto with_mask = [](const MadeUpScan& scan, const image::Vector& centre, const Grid& grid) {
    std::vector<std::uint8_t> mask(scan.image.size());
    image::for_each_voxel(scan.grid, [&](std::size_t i, const image::Vector& place) {
      mask[i] = (place - centre).norm() < 16 ? 1 : 0;
    });
    Input input(scan.view());
    input.lesions = ImageView(mask.data(), grid);
    return analysed(input);
  };
  const image::Vector centre(26, 12, 26);
  const Grid& grid = good_scan().grid;
  EXPECT_THAT(reasons_of(with_mask(with_mass(centre, 16, 66), centre, grid)),
              Not(Contains("lesions_misplaced")));
  EXPECT_THAT(with_mask(good_scan(), centre, grid), blames("lesions_misplaced", "healthy"));
  EXPECT_THAT(with_mask(good_scan(), {62, 55, 55}, grid), blames("lesions_misplaced", "outside the brain"));
  const Grid far_away = image::grid_of(grid.size, shifted(500, 500, 500) * image::voxel_to_world(grid));
  EXPECT_THROW(with_mask(good_scan(), centre, far_away), InputError);
}

TEST(NoBrain, FailsUnlessTheAtlasWasDeclined) {
  // The CT of a skull that is filled with plastic, in Hounsfield units.
  MadeUpScan phantom = good_head();
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 8);
  image::for_each_voxel(phantom.grid, [&](std::size_t i, const image::Vector& place) {
    const double radius = (place - image::Vector(0, -16, 5)).cwiseQuotient(image::Vector(68, 86, 70)).norm();
    phantom.image[i] = (radius < 1 ? 60.0F : radius < 1.1 ? 900.0F : -1000.0F) + noise(random);
  });
  const Result result = analysed(phantom.view());
  EXPECT_EQ(result.quality.value().verdict, Verdict::fail);
  EXPECT_THAT(result, blames("not_a_brain"));
  EXPECT_THAT(reasons_of(analysed(phantom.view(), {.mask = MaskMode::nonzero, .use_atlas = false})),
              Not(Contains("not_a_brain")));
}

}  // namespace
}  // namespace mixel::testing
