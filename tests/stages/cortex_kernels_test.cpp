// Each kernel of cl_kernels/cortex/ against its reference. A kernel gets the reference's images, so that a
// difference in rounding is not passed on.

#include <numeric>

#include "ops/shapes.hpp"
#include "stages/cortex/standard_thickness.hpp"
#include "stages/cortex/thickness.hpp"
#include "stages/cortex_phantom.hpp"
#include "stages/standard_space.hpp"
#include "stages/totals.hpp"

namespace mixel::testing {
namespace {

class CortexKernels : public Kernels {};
INSTANTIATE_TEST_SUITE_P(Groups, CortexKernels, ::testing::Values(1, 256),
                         ::testing::PrintToStringParamName());

/// The phantom in a thin, ragged rod through it, with each step that the reference takes. A few of its voxels
/// are a nucleus, a lesion, the cerebellum or an artery.
struct MadeUpCortex {
  MadeUpCortex() {
    Random random(3);
    for (std::size_t i = 0; i < images.regions.size(); ++i) {
      if (random.below(40) == 0) images.regions[i] = std::array{1, PART_REGIONS, 21}[random.below(3)];
      if (random.below(10) == 0) images.seen_white[i] = random.below(32);
    }
    images.vote.class_of[1] = network::thalamus;
    images.vote.class_of[21] = network::cerebellar_cortex;
    cortex = images.cortex(reference.queue);
    named.cortex = images.words();
  }

  static ops::Strips rod() {
    Random random(1);
    const Grid grid =
        image::grid_of({19, 5, 96}, Eigen::AngleAxisd(1.3, image::Vector::UnitY()) *
                                        Eigen::Scaling(0.6, 1.1, 1.4) * Eigen::Translation3d(-9, -2, -48));
    const model::BitMask mask =
        mask_where(grid, [&](int x, int y, int /*z*/) { return x > 7 && y > 0 && random.below(30) != 0; });
    return ops::Strips(std::make_shared<const model::Layout>(model::lay_out(mask)));
  }

  Bench reference;
  PhantomImages images{FoldedPhantom{2.2, 0.8}, rod()};
  const stages::CortexBox box{images.strips};
  stages::Cortex cortex;
  stages::Named named{.parcels = images.packed<std::uint16_t>(1, 0, [](std::size_t) { return 7; })};
};

TEST_P(CortexKernels, PaintRibbon) {
  expect_as_reference([](Queue& queue) {
    std::vector<int> shares;
    std::vector<int> names;
    const MadeUpCortex made_up;
    const DeviceImage forced =
        made_up.images.packed<std::uint16_t>(1, 0, [](std::size_t i) { return i % 7 == 0 ? 13 : 0; });
    for (const auto voxel : queue.download<stages::RibbonVoxel>(made_up.images.ribbon(queue, forced))) {
      shares.insert(shares.end(), {voxel.white, voxel.solid});
      names.insert(names.end(), {voxel.region, voxel.flags});
    }
    return Outputs{{"white and solid", shares, 1}, {"region and flags", names}};
  });
}

TEST_P(CortexKernels, SeedFeet) {
  const Outputs expected = expect_as_reference([](Queue& queue) {
    const MadeUpCortex made_up;
    std::vector<int> ways;
    std::vector<int> floors;
    for (const auto foot :
         queue.download<stages::Foot>(stages::seed_feet(queue, made_up.box, made_up.cortex.ribbon))) {
      ways.insert(ways.end(), {foot.x, foot.y, foot.z});
      floors.push_back(foot.floor);
    }
    return Outputs{{"way", ways, 1}, {"floor", floors}};
  });
  EXPECT_THAT(expected[1].values, ::testing::IsSupersetOf({0, FLOOR_WHITE, FLOOR_OTHER}));
}

TEST_P(CortexKernels, SpreadFeet) {
  expect_as_reference([](Queue& queue) {
    MadeUpCortex made_up;
    const DeviceImage seeds = stages::seed_feet(made_up.reference.queue, made_up.box, made_up.cortex.ribbon);
    return Outputs{{"foot", queue.download<std::int16_t>(stages::spread_feet(queue, made_up.box, seeds))}};
  });
}

TEST_P(CortexKernels, VoteParcels) {
  for (const int unparcelled : {0, int{PhantomImages::unparcelled}}) {
    const Outputs expected = expect_as_reference([=](Queue& queue) {
      MadeUpCortex made_up;
      stages::Named& named = made_up.named;
      stages::vote_parcels(queue, made_up.box, made_up.cortex,
                           compute::table_of(std::vector{made_up.images.vote}), unparcelled, named);
      return Outputs{{"total", stages::download_totals(queue, named.cortex_totals)},
                     {"word", queue.download<std::uint32_t>(named.cortex)},
                     {"parcel", queue.download<std::uint16_t>(named.parcels)}};
    });
    const std::vector<double>& totals = expected[0].values;
    EXPECT_EQ(totals[2 * PhantomImages::unparcelled] > 0, unparcelled != 0);
    double shares = 0;
    for (const double word : expected[1].values) shares += CORTEX_SHARE(std::uint32_t(word));
    EXPECT_EQ(std::reduce(totals.begin(), totals.end()), shares);
  }
}

TEST_P(CortexKernels, MeasureColumns) {
  const Outputs expected = expect_as_reference(
      [](Queue& queue) {
        const MadeUpCortex made_up;
        return Outputs{
            {"column",
             queue.download<std::uint16_t>(stages::measure_columns(queue, made_up.box, made_up.cortex)), 2}};
      },
      0.6);
  EXPECT_GT(std::ranges::count_if(expected[0].values, [](double column) { return column > 0; }), 200);
}

TEST_P(CortexKernels, PoolColumns) {
  for (const bool for_warping : {false, true}) {
    expect_as_reference(
        [=](Queue& queue) {
          MadeUpCortex made_up;
          const DeviceImage columns =
              stages::measure_columns(made_up.reference.queue, made_up.box, made_up.cortex);
          const stages::PooledColumns pooled = stages::pool_columns(
              queue, made_up.box, made_up.cortex, columns, made_up.named.cortex, for_warping);
          return Outputs{{"total", stages::download_totals(queue, pooled.totals)},
                         {"thickness", queue.download<std::uint16_t>(pooled.maps)}};
        },
        0.6);
  }
}

TEST_P(CortexKernels, PoolInAtlas) {
  expect_as_reference([](Queue& queue) {
    Random random(4);
    const Grid grid = image::grid_of({11, 5, 45}, Eigen::Translation3d(-6, 0, 0) * Eigen::Scaling(1.5));
    const DeviceImage warped = compute::image_of(
        grid, random.values<std::uint32_t>(4 * grid.voxels(), 0, 1e9), ScalarType::uint32, 4);
    return Outputs{{"thickness",
                    queue.download<float>(
                        stages::pool_in_atlas(queue, warped, random.image<std::uint8_t>(grid, 0, 1.2))),
                    1e-4}};
  });
}

TEST(Parcels, DoNotJumpAcrossAClosedSulcus) {
  // The atlas's border runs 0.8 mm beside the middle of each sulcus, as after a registration.
  const FoldedPhantom phantom{2.5, 0, image::Vector::Ones(), 0, 24};
  const auto parcel_at = [&](const image::Vector& place, double shift_mm) {
    return std::remainder(FoldedPhantom::from_axis(place) - shift_mm, 2 * phantom.period_mm()) > 0 ? 1 : 0;
  };
  PhantomImages images(phantom);
  image::for_each_voxel(images.grid, [&](std::size_t i, const image::Vector& place) {
    images.territories[i] = parcel_at(place, 0.8);
  });
  Bench bench;
  const stages::CortexBox box(images.strips);
  stages::Named named{.parcels = images.strips.packed(ScalarType::uint16, 1), .cortex = images.words()};
  stages::vote_parcels(bench.queue, box, images.cortex(bench.queue),
                       compute::table_of(std::vector{images.vote}), 0, named);
  int wrong_before = 0;
  int wrong_after = 0;
  box.for_each_voxel([&](std::size_t i, const stages::CortexBox::Voxel& voxel) {
    const image::Vector place = image::voxel_to_world(box.grid) * voxel.cast<double>().matrix();
    const int code = named.parcels.values<std::uint16_t>()[i];
    if (code == 0 || std::abs(FoldedPhantom::along_axis(place)) > 2.5 || place.cwiseAbs().maxCoeff() > 9)
      return;
    wrong_before += int(parcel_at(place, 0.8) != parcel_at(place, 0));
    wrong_after += int(code - 1000 - PhantomImages::first_parcel != parcel_at(place, 0));
  });
  EXPECT_GT(wrong_before, 50);
  EXPECT_LT(wrong_after, wrong_before / 3);
}

}  // namespace
}  // namespace mixel::testing
