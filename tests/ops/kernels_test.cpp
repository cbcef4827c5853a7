// Each kernel of cl_kernels/ops/ against its reference.

#include "ops/kernels.hpp"

#include "ops/blend.hpp"
#include "ops/blur.hpp"
#include "ops/fill.hpp"
#include "ops/histogram.hpp"
#include "ops/mask.hpp"
#include "ops/resample.hpp"
#include "ops/shapes.hpp"
#include "ops/shrink.hpp"

namespace mixel::testing {
namespace {

class OpsKernels : public Kernels {};
INSTANTIATE_TEST_SUITE_P(Groups, OpsKernels, ::testing::Values(1, 256), ::testing::PrintToStringParamName());

constexpr std::array stored_types{ScalarType::uint8, ScalarType::uint16, ScalarType::int16,
                                  ScalarType::float32};

/// Its values tell the four types apart: some need the top bit, and some floats are not finite.
DeviceImage random_scan(const Grid& grid, ScalarType type) {
  Random random(2);
  if (type == ScalarType::uint8) return random.image<std::uint8_t>(grid, 0, 256);
  if (type == ScalarType::uint16) return random.image<std::uint16_t>(grid, 0, 65536);
  if (type == ScalarType::int16) return random.image<std::int16_t>(grid, -32768, 32768);
  DeviceImage scan = random.image<float>(grid, -100, 300);
  for (const float odd : {NAN, NAN, NAN, INFINITY, -INFINITY, 0.0F})
    scan.values<float>()[random.below(grid.voxels())] = odd;
  return scan;
}

/// The width of the values of random_scan().
double range_of(ScalarType type) {
  return type == ScalarType::uint16 || type == ScalarType::int16 ? 65536 : 400;
}

TEST_P(OpsKernels, Zeros) {
  expect_as_reference([](Queue& queue) {
    const Grid grid{{19, 23, 37}};
    // This leaves a buffer that is not clean.
    queue.send_ahead(Random(3).image<float>(grid, 1, 2));
    return Outputs{{"voxel", queue.download<float>(ops::zeros(queue, grid))}};
  });
}

TEST_P(OpsKernels, Scatter) {
  expect_as_reference([](Queue& queue) {
    Random random(4);
    const DeviceImage image = random.image<float>({{19, 13, 37}}, 1, 2);
    std::vector<ops::Entry> entries;
    for (std::uint32_t i = 0; i < image.grid.voxels(); i += 1 + random.below(4))
      entries.push_back({i, random.between(-2, -1)});
    ops::scatter(queue, {}, image);
    ops::scatter(queue, entries, image);
    return Outputs{{"voxel", queue.download<float>(image)}};
  });
}

TEST_P(OpsKernels, ResampleOfEachType) {
  for (const ScalarType type : stored_types) {
    expect_as_reference([=](Queue& queue) {
      const DeviceImage scan = random_scan(askew({21, 13, 27}, {1, 1.2, 0.9}), type);
      const Grid target = askew({19, 5, 11}, {1.3, 2.9, 2.3}, -0.3);
      return Outputs{
          {"voxel", queue.download<float>(ops::resample(queue, scan, target, {.missing = 7, .outside = -5})),
           2e-5 * range_of(type)}};
    });
  }
}

TEST_P(OpsKernels, ResampleWithEveryOption) {
  for (const bool nearest : {false, true}) {
    const Outputs expected = expect_as_reference([=](Queue& queue) {
      const DeviceImage scan = random_scan(askew({21, 13, 27}, {1, 1.2, 0.9}), ScalarType::float32);
      const ops::Sampling sampling{.missing = 7,
                                   .outside = 90,
                                   .offset = 100,
                                   .gain = 0.01F,
                                   .low = -1,
                                   .high = 1.5F,
                                   .nearest = nearest,
                                   .to_source = image::Affine(Eigen::Translation3d(1.1, -0.7, 0.4)),
                                   .known = askew({5, 7, 9}, {4.1, 3, 2.2}, 0.5)};
      return Outputs{{"voxel",
                      queue.download<float>(
                          ops::resample(queue, scan, askew({19, 5, 11}, {1.3, 2.9, 2.3}, -0.3), sampling)),
                      1e-4}};
    });
    for (const double value : {-1.0, 1.5}) EXPECT_THAT(expected[0].values, ::testing::Contains(value));
    EXPECT_THAT(expected[0].values, ::testing::Contains(::testing::IsNan()));
  }
}

TEST_P(OpsKernels, ResampleOfThinScans) {
  using Size = std::array<std::size_t, 3>;
  for (const Size& size : {Size{1, 9, 7}, Size{9, 1, 7}, Size{9, 7, 1}, Size{1, 1, 9}, Size{2, 1, 1}}) {
    expect_as_reference([&](Queue& queue) {
      const DeviceImage scan = Random(5).image<float>(askew(size, {3, 3, 3}), 1, 2);
      return Outputs{
          {"voxel",
           queue.download<float>(ops::resample(queue, scan, askew({7, 5, 13}, {1.1, 1.2, 0.7}, -0.3))),
           1e-5}};
    });
  }
}

TEST_P(OpsKernels, ShrinkOfEachType) {
  for (const ScalarType type : stored_types) {
    expect_as_reference([=](Queue& queue) {
      const DeviceImage scan = random_scan(askew({21, 5, 17}, {1, 1.2, 0.9}), type);
      return Outputs{
          {"cell", queue.download<float>(ops::shrink(queue, scan, 2.7, {.low = -3e4F, .high = 6e4F})), 0.05}};
    });
  }
}

TEST_P(OpsKernels, ShrinkOfLongRowsWithinLimits) {
  expect_as_reference([](Queue& queue) {
    const DeviceImage scan = random_scan({{SHRUNK_AT_ONCE + 77, 1, 5}, {0.3, 1, 4}}, ScalarType::float32);
    return Outputs{{"cell",
                    queue.download<float>(ops::shrink(
                        queue, scan, 2.7, {.low = -20, .high = 250, .missing = 3, .normalises = true})),
                    1e-4}};
  });
}

TEST_P(OpsKernels, Mean) {
  for (const ops::Gaps gaps : {ops::Gaps::spread, ops::Gaps::filled}) {
    expect_as_reference(
        [gaps](Queue& queue) {
          Random random(5);
          std::vector<DeviceImage> images;
          for (std::size_t k = 0; k < 3; ++k) {
            const std::span values =
                images.emplace_back(random.image<float>({{19, 23, 37}}, -1, 1)).values<float>();
            values[7] = values[100 + k] = NAN;
          }
          return Outputs{{"voxel", queue.download<float>(ops::mean_of(queue, images, gaps)), 1e-6}};
        },
        0.35);
  }
}

TEST_P(OpsKernels, BlurByVariances) {
  expect_as_reference(
      [](Queue& queue) {
        const DeviceImage image = Random(6).image<float>({{27, 5, 37}, {1, 2, 1.5}}, -1, 1);
        image.values<float>()[27 * 5 * 18 + 27 * 2 + 12] = NAN;
        return Outputs{{"voxel", queue.download<float>(ops::blur_by(queue, image, {0.8, 0.5, 6})), 1e-6}};
      },
      0.35);
}

TEST_P(OpsKernels, Blur) {
  using Size = std::array<std::size_t, 3>;
  for (const auto& [size, passes] : {std::pair{Size{19, 3, 37}, BLUR_REACH}, {Size{1, 5, 41}, 1}}) {
    expect_as_reference(
        [size = size, passes = passes](Queue& queue) {
          const DeviceImage image = Random(6).image<float>({size, {1, 2, 1.5}}, -1, 1);
          return Outputs{{"voxel", queue.download<float>(ops::blur(queue, image, 1.7, passes)), 1e-6}};
        },
        0.35);
  }
}

TEST_P(OpsKernels, MaskOfEachType) {
  for (const ScalarType type : stored_types) {
    expect_as_reference(
        [=](Queue& queue) {
          const DeviceImage scan = random_scan({{3, 37, 71}}, type);
          return Outputs{{"word", ops::download(queue, ops::mask_of(queue, scan, {100, 4e4F})).words}};
        },
        0.6);
  }
}

TEST_P(OpsKernels, NarrowingOfABox) {
  expect_as_reference(
      [](Queue& queue) {
        const DeviceImage scan = random_scan({{35, 21, 67}}, ScalarType::float32);
        const ops::Mask mask{
            scan.grid, {STRIP, 2, 3}, Random(7).image<std::uint16_t>({{2, 17, 63}}, 0, 65536)};
        // The scan ends three voxels into each row's second word.
        for (std::size_t i = 1; i < mask.words.grid.voxels(); i += 2)
          mask.words.values<std::uint16_t>()[i] &= 7;
        const DeviceImage dropped = compute::table_of(std::vector<std::uint32_t>(1));
        ops::narrow(queue, mask, scan, {0, 100, /*inverted=*/true}, dropped);
        return Outputs{{"word", ops::download(queue, mask).words},
                       {"dropped", queue.download<std::uint32_t>(dropped)}};
      },
      0.6);
}

TEST_P(OpsKernels, PackOfEachType) {
  for (const ScalarType type : stored_types) {
    expect_as_reference([=](Queue& queue) {
      const ops::Strips strips = ragged_strips();
      std::vector scans{random_scan(strips.layout->grid, type)};
      if (type == ScalarType::uint8)
        scans.push_back(Random(8).image<std::uint8_t>(strips.layout->grid, 5, 9));
      const ops::PackedScans packed = ops::pack(queue, strips, scans);
      Outputs outputs{{"voxel", queue.download<float>(packed.voxels)}};
      for (const auto& [low, high] : ops::download_ranges(queue, packed))
        outputs.emplace_back("range", std::vector{low, high});
      return outputs;
    });
  }
}

TEST_P(OpsKernels, Histogram) {
  for (const bool skip_zeros : {false, true}) {
    expect_as_reference(
        [=](Queue& queue) {
          // Whole numbers lie in the middle of their bins, where no rounding moves them.
          std::vector<float> values =
              Random(9).values<float>(STRIP * 2 * (STRIPS_PER_HISTOGRAM + 301), -300, 4500);
          for (float& value : values) value = value < -200 ? NAN : value < -100 ? 0 : std::round(value);
          const DeviceImage packed = compute::image_of({{STRIP, 2, values.size() / STRIP / 2}}, values);
          return Outputs{
              {"count", ops::histogram_of(queue, packed, 1, {0, HISTOGRAM_BINS - 1}, skip_zeros).counts}};
        },
        0.8);
  }
}

}  // namespace
}  // namespace mixel::testing
