#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "device/each_device.hpp"
#include "device/gemm.hpp"
#include "measure/roofline/benchmarks.hpp"
#include "measure/roofline/json.hpp"
#include "measure/roofline/svg.hpp"

namespace mixel::roofline {
namespace {

using ::testing::_;
using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// Working sets double from 16 KiB.
std::vector<Bandwidth> curve(const std::vector<double>& rates) {
  std::vector<Bandwidth> bandwidths(rates.size());
  for (std::size_t i = 0; i < rates.size(); ++i) bandwidths[i] = {std::size_t{16384} << i, rates[i]};
  return bandwidths;
}

Span kernel_span(const std::string& name, double ms, double bytes, double flops) {
  return {name, Span::Kind::kernel, {}, ms, bytes, flops};
}

Roofline example() {
  Roofline roofline;
  roofline.roofs.bandwidths = curve({100, 100, 10});
  roofline.roofs.memory = {{"cache", 1'000'000, 100}, {"device memory", 1'000'000'000, 10}};
  roofline.roofs.single_gflops = 200;
  const Span download = {"download", Span::Kind::transfer, {}, 1, 100, 0};
  Profile profile;
  for (int round = 0; round < 4; ++round) {
    profile.spans.insert(
        profile.spans.end(),
        {kernel_span("chunked", 0.2, 8e5, 8e5), Span(), kernel_span("chunked", 0.2, 8e5, 8e5),
         kernel_span("dense", 0.2, 1e3, 1e7), kernel_span("warm-up", 1, 0, 0), download,
         kernel_span("<small> & \"copy\"", 0.1, 5e5, 0), download});
  }
  roofline.kernels = place_kernels(roofline.roofs, profile);
  return roofline;
}

TEST(MemoryRoofs, FindsPlateausThroughNoiseAndSlopes) {
  EXPECT_THAT(memory_roofs(curve({900, 800, 400, 150, 380, 200, 100, 95, 90, 44, 40})),
              ElementsAre(FieldsAre("cache up to 32 KiB", 32 << 10, 900),
                          FieldsAre("cache up to 512 KiB", 512 << 10, 400),
                          FieldsAre("cache up to 4 MiB", 4 << 20, 100), FieldsAre("device memory", _, 40)));
  EXPECT_THAT(memory_roofs(curve({50, 48, 45})), ElementsAre(FieldsAre("device memory", _, 45)));
}

TEST(MemoryRoofs, NoMeasurementIsFarAboveItsRoof) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> rates(1 + random() % 16);
    for (double& rate : rates) rate = static_cast<double>(1 + random() % 1000);
    const auto levels = memory_roofs(curve(rates));
    for (const Bandwidth& sample : curve(rates)) {
      const auto level =
          std::ranges::lower_bound(levels, sample.working_set_bytes, {}, &MemoryRoof::working_set_bytes);
      ASSERT_LE(0.75 * sample.gb_per_s, level->gb_per_s) << trial;
    }
  }
}

TEST(Placement, BindsEachKernelByItsWorkingSetAndIntensity) {
  EXPECT_THAT(example().kernels,
              ElementsAre(FieldsAre("chunked", 8, _, 6.4e6, 6.4e6, 1.6e6, "device memory", DoubleEq(0.4)),
                          FieldsAre("dense", 4, _, _, _, 1e3, single_peak_name, DoubleEq(0.25)),
                          FieldsAre(_, 4, _, _, 0, 5e5, "cache", DoubleEq(0.05))));
}

TEST(Placement, WorkingSetIsNoLargerThanTheMemoryUsed) {
  Profile profile;
  profile.spans.assign(10, kernel_span("repeated", 1, 5e5, 0));
  profile.device_memory_mb = 0.5;
  EXPECT_EQ(place_kernels(example().roofs, profile).at(0).roof, "cache");
}

TEST(RooflineJson, ReadsBackAndRefusesDamage) {
  const report::Json json = roofline_json(example());
  EXPECT_EQ(roofline_json(roofline_from_json(report::Json::parse(report::json_text(json)))), json);
  for (const report::Json& damage : {report::Json(), report::Json("text"), report::Json::array()}) {
    report::Json damaged = json;
    damaged["roofs"]["memory"] = damage;
    EXPECT_THROW(roofline_from_json(damaged), InputError);
  }
}

TEST(RooflineSvg, KeepsNamesAsTextAndNumbersFinite) {
  const std::string svg = roofline_svg(example(), "<script>");
  EXPECT_THAT(svg, HasSubstr(">chunked<"));
  EXPECT_THAT(svg, HasSubstr(">40%<"));
  for (const char* bad : {"<script", "<small", "& ", "nan", "inf"}) EXPECT_THAT(svg, Not(HasSubstr(bad)));
}

TEST(Benchmarks, MeasureEveryRoofWithinTheMemoryCap) {
  EngineOptions options;
  options.memory_mb = 1;
  mixel::testing::on_each_device(
      [](device::Session& session) {
        const Roofs roofs = measure_roofs(session, {}, 2);
        EXPECT_EQ(roofs.memory.back().working_set_bytes, 512 << 10);
        EXPECT_THAT((std::vector{roofs.memory.back().gb_per_s, roofs.local_gb_per_s, roofs.single_gflops,
                                 roofs.launch_latency_us}),
                    ::testing::Each(::testing::AllOf(::testing::Gt(0), ::testing::Lt(1e7))));
        EXPECT_EQ(roofs.sgemm_gflops > 0, device::has_clblast);
        EXPECT_LT(roofs.sgemm_gflops, 1e7);
        EXPECT_EQ(roofs.double_gflops > 0, session.info().has_doubles);
        EXPECT_EQ(session.memory().current, 0);

        Control control;
        control.on_progress = [&](const Progress& progress) {
          if (progress.done > 0.1) control.cancel.cancel();
        };
        EXPECT_THROW(measure_roofs(session, control, 2), Cancelled);
      },
      options);
}

}  // namespace
}  // namespace mixel::roofline
