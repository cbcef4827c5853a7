#include "measure/tuning/search.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "engine/fixtures.hpp"
#include "measure/roofline/synthetic_brain.hpp"
#include "measure/tuning/builder.hpp"

namespace mixel::tuning {
namespace {

using Builder = ModelSearch::Builder;
using Trial = ModelSearch::Trial;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum KernelVariant::NeighbourReads;

const DeviceInfo gpu{.max_group_size = 256, .local_memory_bytes = 32 << 10, .has_images = true};

KernelVariant search_gpu(const Builder& build, std::vector<Trial>& trials) {
  return ModelSearch::best({1, 8, plain}, compute::possible_variants(gpu), build,
                           [&](const Trial& trial) { trials.push_back(trial); });
}

/// Times that fall with each step towards `fastest`.
Stopwatch bowl(const KernelVariant& variant, const KernelVariant& fastest) {
  return [=] {
    return 1 + std::abs(std::log2(1.0 * variant.lanes / fastest.lanes)) +
           std::abs(std::log2(1.0 * variant.rows / fastest.rows)) +
           (variant.neighbour_reads == fastest.neighbour_reads ? 0 : 1);
  };
}

TEST(Search, FindsTheFastestAlongEachAxisWithinTheLimits) {
  for (const KernelVariant fastest : {KernelVariant{1, 8, plain}, {4, 32, tile}, {1, 2, texture}}) {
    std::vector<Trial> trials;
    EXPECT_EQ(search_gpu([&](const KernelVariant& variant) { return bowl(variant, fastest); }, trials),
              fastest);
    for (const Trial& trial : trials) EXPECT_LE(trial.variant.group_size(), gpu.max_group_size);
  }
}

TEST(Search, KeepsTheStartAgainstASmallOrUnsteadyGain) {
  const KernelVariant start{1, 8, plain};
  int calls = 0;
  for (const Stopwatch& others :
       std::vector<Stopwatch>{[] { return 0.99; }, [&] { return ++calls % 3 == 0 ? 1.5 : 0.5; }}) {
    std::vector<Trial> trials;
    const auto build = [&](const KernelVariant& variant) {
      return variant == start ? [] { return 1.0; } : others;
    };
    EXPECT_EQ(search_gpu(build, trials), start);
  }
}

TEST(Search, NeverChoosesARejectedVariant) {
  const KernelVariant fastest{1, 8, tile};
  const auto build = [&](const KernelVariant& variant) {
    if (variant == fastest) throw DeviceError("wrong sums");
    return bowl(variant, fastest);
  };
  std::vector<Trial> trials;
  EXPECT_NE(search_gpu(build, trials), fastest);
  EXPECT_THAT(trials, ::testing::Contains(::testing::Field(&Trial::reason, "wrong sums")));
  EXPECT_THAT(
      [&] { search_gpu([](const KernelVariant&) -> Stopwatch { throw DeviceError("lost"); }, trials); },
      ThrowsMessage<DeviceError>(HasSubstr("No kernel variant works on this device. lost")));
}

TEST(Search, TriesOnACardOnlyWhatIsWorthItAndSafe) {
  DeviceInfo card = gpu;
  for (const std::size_t limit : {1, 8, 32, 256, 1024}) {
    card.max_group_size = limit;
    EXPECT_THAT(compute::tunable_variants(card), ::testing::Contains(compute::default_variant(card)));
  }
  EXPECT_THAT(compute::tunable_variants(card), ::testing::Contains(KernelVariant{4, 32, tile}));
  EXPECT_THAT(compute::tunable_variants(card),
              ::testing::Each(::testing::Property(&KernelVariant::group_size, ::testing::Ge(64))));
  card.platform = "Clover";
  EXPECT_THAT(compute::tunable_variants(card), ::testing::Each(::testing::Field(&KernelVariant::lanes, 1)));
}

TEST(NetworkSearch, ReachesTheFastestConvolutionFromAnyStart) {
  const std::vector<ConvolutionVariant> possible = compute::tunable_convolutions(gpu);
  const ConvolutionVariant fastest{4, 10, 64};
  const auto build = [](const ConvolutionVariant& variant) -> Stopwatch {
    return [variant] { return variant.lanes * static_cast<double>(variant.group_size) / variant.run; };
  };
  for (const ConvolutionVariant& start : possible)
    EXPECT_EQ(NetworkSearch::best(start, possible, build, [](const auto&) {}), fastest);
}

TEST(NetworkBuilder, TimesAVariantThatAgreesWithTheReference) {
  const roofline::SyntheticBrain brain = roofline::synthetic_anatomy(40);
  const ConvolutionVariant usual = compute::default_convolution(device::Session(EngineOptions()));
  EXPECT_GT(network_builder({}, {brain.voxels.data(), brain.grid})(usual)(), 0);
}

TEST(DeviceBuilder, TimesAVariantOnlyIfItAgreesWithTheReference) {
  const testing::Phantom phantom = testing::make_phantom();
  const Options options{.iterations = 3, .tolerance = 0};
  Result reference = testing::on_reference(phantom.view(), options);
  const KernelVariant variant = compute::default_variant(Engine().device());
  const auto build = [&] {
    return device_builder({}, phantom.view(), {.model = options, .use_atlas = false}, reference)(variant);
  };
  const Stopwatch stopwatch = build();
  EXPECT_GT(stopwatch(), 0);

  reference =
      testing::on_reference(phantom.view(), {.iterations = 3, .tolerance = 0, .estimate_bias = false});
  EXPECT_THAT(build, ThrowsMessage<DeviceError>(HasSubstr("disagrees with the reference")));
}

}  // namespace
}  // namespace mixel::tuning
