// The references of the operations against their definitions. kernels_test.cpp holds the kernels to the
// references.

#include <numeric>

#include "image/trilinear.hpp"
#include "ops/blur.hpp"
#include "ops/histogram.hpp"
#include "ops/kernels.hpp"
#include "ops/mask.hpp"
#include "ops/parts.hpp"
#include "ops/resample.hpp"
#include "ops/shapes.hpp"
#include "ops/shrink.hpp"

namespace mixel::testing {
namespace {

using image::Vector;
using ::testing::ElementsAre;
using ::testing::FloatEq;
using ::testing::IsNan;

DeviceImage row_of(const std::vector<float>& values) {
  return compute::image_of({{values.size(), 1, 1}}, values);
}

TEST(Shrink, KeepsTheFieldOfViewAndTheTotalAndMirrors) {
  Bench bench;
  Random random(3);
  const auto total = [](const image::Volume& volume) {
    return std::accumulate(volume.values.begin(), volume.values.end(), 0.0) * volume.grid.voxel_ml();
  };
  for (int trial = 0; trial < 30; ++trial) {
    const std::vector<double> spacing = random.values<double>(3, 0.4, 2.7);
    image::Volume fine{askew({1 + random.below(20), 1 + random.below(20), 1 + random.below(20)},
                             Vector(spacing.data()), trial)};
    fine.values = random.values<float>(fine.grid.voxels(), 1, 100);
    const double cell_mm = 1 + trial % 5;
    const auto shrunk = [&] {
      return ops::download(bench.queue, ops::shrink(bench.queue, ops::upload(fine), cell_mm));
    };
    const image::Volume cells = shrunk();
    EXPECT_NEAR(total(cells) / total(fine), 1, 1e-5);
    const Vector corner = Vector::Constant(-0.5);
    EXPECT_LT((image::voxel_to_world(cells.grid) * corner - image::voxel_to_world(fine.grid) * corner).norm(),
              1e-9);
    for (int a = 0; a < 3; ++a) {
      const double voxel_mm = fine.grid.spacing_mm[a];
      const double wanted = static_cast<double>(fine.grid.size[a]) * voxel_mm / std::max(cell_mm, voxel_mm);
      EXPECT_NEAR(cells.grid.size[a], std::max(wanted, std::min<double>(2, fine.grid.size[a])), 0.62);
    }
    std::ranges::reverse(fine.values);
    EXPECT_THAT(shrunk().values,
                ::testing::Pointwise(::testing::FloatNear(1e-3),
                                     std::vector(cells.values.rbegin(), cells.values.rend())));
  }
}

TEST(Shrink, ClampsAndFillsInBeforeItAverages) {
  const auto check = [](Queue& queue) {
    const auto shrunk = [&](const std::vector<float>& voxels, double cell_mm, const ops::Limits& limits) {
      return queue.download<float>(ops::shrink(queue, row_of(voxels), cell_mm, limits));
    };
    const std::vector<float> voxels{-8, 4, 2, 100, NAN, 6};
    EXPECT_THAT(shrunk(voxels, 2, {}), ElementsAre(FloatEq(-2), FloatEq(51), IsNan()));
    EXPECT_THAT(shrunk(voxels, 2, {0, 10, 1}), ElementsAre(FloatEq(2), FloatEq(6), FloatEq(3.5)));
    EXPECT_THAT(shrunk(voxels, 2, {2, 10, 2, true}),
                ElementsAre(FloatEq(0.125), FloatEq(0.5), FloatEq(0.25)));
    // The NaN lies within the third cell, and must not reach those beside it.
    EXPECT_THAT(shrunk({1, 1, 1, NAN, 2, 2, 2}, 1.4, {}),
                ElementsAre(FloatEq(1), FloatEq(1), IsNan(), FloatEq(2), FloatEq(2)));
  };
  Bench reference;
  check(reference.queue);
  on_each_device([&](device::Session& session) {
    Bench bench(&session);
    check(bench.queue);
  });
}

TEST(Blur, KeepsTheSumAndLeavesThickSlicesApart) {
  Bench bench;
  const DeviceImage image(Grid{{7, 6, 5}, {1, 2, 6}});
  constexpr std::size_t spot = 2 * 42 + 3 * 7 + 3;
  image.values<float>()[spot] = 1;
  const std::vector<float> smooth = bench.queue.download<float>(ops::blur(bench.queue, image, 1, 2));
  EXPECT_NEAR(std::reduce(smooth.begin(), smooth.end()), 1, 1e-5);
  EXPECT_GT(smooth[spot + 1], 2 * smooth[spot + 7]);
  EXPECT_GT(smooth[spot + 7], 0.01);
  EXPECT_LT(smooth[spot + 42], 1e-6);
}

TEST(Blur, GivesTheVarianceThatIsAskedFor) {
  Bench bench;
  for (const double variance : {0.2, 1.7, 9.0}) {
    const DeviceImage image(Grid{{1, 41, 1}, {1, 1.5, 1}});
    image.values<float>()[20] = 1;
    double found = 0;
    for (int y = -20;
         const float weight : bench.queue.download<float>(ops::blur_by(bench.queue, image, {0, variance, 0})))
      found += weight * std::pow(1.5 * y++, 2);
    EXPECT_NEAR(found, variance, 1e-5);
  }
}

TEST(Blur, LeavesAFlatImageFlatUpToItsFaces) {
  Bench bench;
  const DeviceImage flat = compute::image_of({{3, 1, 11}}, std::vector(33, 5.0F));
  EXPECT_THAT(bench.queue.download<float>(ops::blur(bench.queue, flat, 2, BLUR_REACH)),
              ::testing::Each(FloatEq(5)));
}

TEST(Resample, ReproducesARampAndSeesHalfAVoxelBeyondTheOuterCentres) {
  Bench bench;
  const Vector slope(1, -2, 0.5);
  image::Volume ramp{askew({20, 21, 22}, {1, 0.7, 1.4})};
  image::for_each_voxel(
      ramp.grid, [&](std::size_t, const Vector& place) { ramp.values.push_back(float(slope.dot(place))); });
  const Grid target = askew({19, 18, 17}, {1.5, 1, 2}, 2);
  const image::Affine motion(Eigen::Translation3d(1, 2, -1));
  const std::vector<float> values = bench.queue.download<float>(
      ops::resample(bench.queue, ops::upload(ramp), target, {.outside = 999, .to_source = motion}));
  const image::Affine to_world = image::voxel_to_world(ramp.grid);
  image::for_each_voxel(target, [&](std::size_t i, const Vector& place) {
    const Vector voxel = to_world.inverse() * (motion * place);
    const Vector held = voxel.cwiseMax(0).cwiseMin(Vector(19, 20, 21));
    ASSERT_NEAR(values[i], (voxel - held).cwiseAbs().maxCoeff() > 0.5 ? 999 : slope.dot(to_world * held),
                1e-4)
        << i;
  });
  const std::ptrdiff_t beyond = std::ranges::count(values, 999);
  EXPECT_GT(std::min(beyond, std::ssize(values) - beyond), 1000);
}

TEST(Mask, OfAResampledFieldIsThatOfTheInterpolatedFieldWithinItsView) {
  Bench bench;
  image::Volume field{askew({14, 12, 10}, {2, 2, 2}, 0.4)};
  image::for_each_voxel(field.grid, [&](std::size_t, const Vector& place) {
    field.values.push_back(
        static_cast<float>(std::sin(place.x() / 7) + std::cos(place.y() / 5 + place.z() / 9)));
  });
  const Grid grid = askew({60, 35, 12}, {0.6, 1, 2.5}, 0);
  const DeviceImage fine = ops::resample(bench.queue, ops::upload(field), grid);
  const std::vector<std::uint8_t> mask =
      ops::download(bench.queue, ops::mask_of(bench.queue, fine, ops::Test::above(0.3F))).voxels();
  const image::Affine to_cell = image::voxel_to_world(field.grid).inverse();
  image::for_each_voxel(grid, [&](std::size_t i, const Vector& place) {
    const Eigen::Array3d cell = to_cell * place;
    const bool seen = (cell > -0.5).all() && (cell < Eigen::Array3d(13.5, 11.5, 9.5)).all();
    ASSERT_EQ(mask[i] == 1,
              seen && image::Trilinear(field.grid).read(field.values.data(), image::point_of(cell)) > 0.3F)
        << i;
  });
  EXPECT_GT(std::ranges::count(mask, 1), 1000);
}

TEST(Mask, TestsKnowTheirEdgesAndWhatIsNotFinite) {
  const auto check = [](Queue& queue) {
    const DeviceImage scan = row_of({0, 0.5F, 0.6F, -1, NAN, INFINITY, -INFINITY});
    const auto passing = [&](const ops::Test& test) {
      return ops::download(queue, ops::mask_of(queue, scan, test)).voxels();
    };
    EXPECT_THAT(passing(ops::Test::above(0.5F)), ElementsAre(0, 0, 1, 0, 0, 1, 0));
    EXPECT_THAT(passing(ops::Test::other_than(0)), ElementsAre(0, 1, 1, 1, 1, 1, 1));
    EXPECT_THAT(passing(ops::Test::finite()), ElementsAre(1, 1, 1, 1, 0, 0, 0));

    const ops::Mask mask = ops::mask_of(queue, scan, ops::Test::above(0));
    const DeviceImage dropped = compute::table_of(std::vector<std::uint32_t>(1));
    ops::narrow(queue, mask, scan, ops::Test::finite(), dropped);
    EXPECT_THAT(ops::download(queue, mask).voxels(), ElementsAre(0, 1, 1, 0, 0, 0, 0));
    EXPECT_THAT(queue.download<std::uint32_t>(dropped), ElementsAre(1));
  };
  Bench reference;
  check(reference.queue);
  on_each_device([&](device::Session& session) {
    Bench bench(&session);
    check(bench.queue);
  });
}

TEST(ScanOf, TurnsOtherTypesIntoFloats) {
  const double voxels[] = {-2.5, 1e300, std::nan("")};
  const DeviceImage scan = ops::scan_of({voxels, {{3, 1, 1}}});
  Bench bench;
  EXPECT_THAT(bench.queue.download<float>(scan), ElementsAre(-2.5F, INFINITY, IsNan()));
}

TEST(Pack, KeepsJustTheVoxelsOfTheMaskAndTheirRange) {
  Bench bench;
  const ops::Strips strips = ragged_strips();
  const model::Layout& layout = *strips.layout;
  std::vector<float> numbers(layout.grid.voxels());
  std::iota(numbers.begin(), numbers.end(), -9000.0F);
  const ops::PackedScans packed = ops::pack(bench.queue, strips, {compute::image_of(layout.grid, numbers)});
  std::vector<float> inside;
  for (int i = 0; i < std::ssize(numbers); ++i) {
    const compute::Int4 size = compute::size_of(layout.grid);
    const std::int32_t strip = layout.strip_of(i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
    if (strip == model::Layout::no_strip) continue;
    const float value = packed.voxels.values<float>()[strip * STRIP + i % size[0] % STRIP];
    ASSERT_TRUE(layout.strips[strip].has(i % size[0] % STRIP) ? value == numbers[i] : std::isnan(value)) << i;
    if (!std::isnan(value)) inside.push_back(value);
  }
  ASSERT_EQ(inside.size(), layout.mask_voxels);
  EXPECT_THAT(ops::download_ranges(bench.queue, packed),
              ElementsAre(ElementsAre(inside.front(), inside.back())));
}

TEST(Histogram, LosesNoResolutionToAWildValue) {
  Bench bench;
  std::vector<float> values = Random(4).values<float>(STRIP * 500, 100, 200);
  values[5] = 1e30F;
  std::fill_n(values.begin() + 100, 50, 0.0F);
  std::fill_n(values.begin() + 200, 30, NAN);
  const DeviceImage packed = compute::image_of({{STRIP, 1, 500}}, values);
  const model::Histogram histogram =
      ops::histogram_of(bench.queue, packed, 0, {0, 1e30F}, /*skip_zeros=*/true);
  std::erase_if(values, [](float value) { return !(value > 0); });
  EXPECT_EQ(std::reduce(histogram.counts.begin(), histogram.counts.end()), values.size());
  for (const double share : {0.05, 0.5, 0.95})
    EXPECT_NEAR(histogram.quantile(share), image::quantile(values, share), 0.5);
}

/// It is wider than a word of a mask.
const Grid parts_grid{{19, 6, 5}};
using Voxels = std::vector<std::uint8_t>;

Eigen::Array3i voxel_of(std::size_t index) {
  return {int(index % 19), int(index / 19 % 6), int(index / 19 / 6)};
}

model::BitMask random_mask(unsigned percent, Random& random, const Grid& grid = parts_grid) {
  return mask_where(grid, [&](int, int, int) { return random.below(100) < percent; });
}

/// Each voxel's part among those of its own value, as the lowest index in it. Neighbours differ along at most
/// `axes` axes, of which `thick` is none.
std::vector<std::size_t> parts_by_flooding(const Voxels& mask, int axes = 1, int thick = -1) {
  std::vector<std::size_t> parts(mask.size(), mask.size());
  for (std::size_t first = 0; first < mask.size(); ++first) {
    if (parts[first] < first) continue;
    parts[first] = first;
    for (std::vector<std::size_t> open{first}; !open.empty();) {
      const Eigen::Array3i from = voxel_of(open.back());
      open.pop_back();
      for (std::size_t i = first; i < mask.size(); ++i) {
        const Eigen::Array3i way = (voxel_of(i) - from).abs();
        const bool touches = way.maxCoeff() == 1 && way.sum() <= axes && (thick < 0 || way[thick] == 0);
        if (!touches || mask[i] != mask[first] || parts[i] == first) continue;
        parts[i] = first;
        open.push_back(i);
      }
    }
  }
  return parts;
}

TEST(Parts, AreThoseOfAFloodInEachNeighbourhood) {
  Random random(1);
  using enum ops::Touching;
  for (const ops::Touching touching : {by_faces, by_thin_faces, by_corners}) {
    for (int trial = 0; trial < 9; ++trial) {
      Grid grid = parts_grid;
      grid.spacing_mm[trial % 3] = 6;
      const model::BitMask mask = random_mask(5 + 7 * trial, random, grid);
      const Voxels voxels = mask.voxels();
      std::vector<std::size_t> expected = parts_by_flooding(voxels, touching == by_corners ? 3 : 1,
                                                            touching == by_thin_faces ? trial % 3 : -1);
      for (std::size_t i = 0; i < voxels.size(); ++i)
        expected[i] = voxels[i] != 0 ? expected[i] : voxels.size();
      std::vector<std::size_t> found(voxels.size(), voxels.size());
      for (const ops::Part& part : ops::parts_of(mask.runs(), grid, touching)) {
        const std::size_t first = part[0].index(part[0].first, grid);
        for (const model::Run& run : part)
          std::fill_n(&found[run.index(run.first, grid)], run.end - run.first, first);
        EXPECT_EQ(ops::voxels_in(part), std::ranges::count(expected, first));
      }
      EXPECT_EQ(found, expected) << int(touching) << ' ' << trial;
    }
  }
}

TEST(Parts, TheLargestIsKeptWhole) {
  Random random(1);
  for (unsigned percent = 0; percent < 60; percent += 5) {
    model::BitMask mask = random_mask(percent, random);
    Voxels expected = mask.voxels();
    const std::vector<std::size_t> parts = parts_by_flooding(expected);
    std::vector<int> sizes(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) sizes[parts[i]] += expected[i];
    const std::size_t largest = std::ranges::max_element(sizes) - sizes.begin();
    for (std::size_t i = 0; i < parts.size(); ++i) expected[i] &= parts[i] == largest ? 1 : 0;
    EXPECT_EQ(ops::voxels_in(ops::keep_largest_part(mask)), sizes[largest]);
    EXPECT_EQ(mask.voxels(), expected) << percent;
  }
}

TEST(Parts, OnlyHolesThatAreShutInAreFilled) {
  Random random(2);
  for (unsigned percent = 50; percent <= 100; percent += 5) {
    model::BitMask mask = random_mask(percent, random);
    Voxels expected = mask.voxels();
    const std::vector<std::size_t> parts = parts_by_flooding(expected);
    std::vector<bool> open(parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if ((voxel_of(i) == 0).any() || (voxel_of(i) == voxel_of(parts.size() - 1)).any())
        open[parts[i]] = true;
    }
    for (std::size_t i = 0; i < parts.size(); ++i) expected[i] |= open[parts[i]] ? 0 : 1;
    ops::fill_holes(mask);
    EXPECT_EQ(mask.voxels(), expected) << percent;
  }
}

}  // namespace
}  // namespace mixel::testing
