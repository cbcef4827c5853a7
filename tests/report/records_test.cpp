#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "fixtures.hpp"
#include "report/json.hpp"
#include "report/label_tables.hpp"
#include "report/statistics.hpp"
#include "report/trace.hpp"

namespace mixel::report {
namespace {

Span span_at(int start_ms, double duration_ms, Span::Kind kind, const std::string& name) {
  return {name, kind, std::chrono::steady_clock::time_point(std::chrono::milliseconds(start_ms)),
          duration_ms};
}

TEST(Statistics, HoldsTheRun) {
  RandomRun job({{10, 10, 10}, {2, 2, 2}}, 3, 2);
  job.record.started = span_at(1000, 0, Span::Kind::host, "").start;
  job.record.stages = {span_at(1000, 7, Span::Kind::host, "read")};
  job.record.warnings = {"first"};
  job.result.warnings = {"second"};
  const Json stats = Json::parse(statistics_json(job.run(), span_at(1100, 20, Span::Kind::host, "write")));
  EXPECT_EQ(stats.at("format"), 1);
  EXPECT_EQ(stats.at("volumes_ml").at("GM"), job.result.classes[1].volume_ml);
  EXPECT_NEAR(stats.at("brain_volume_ml"), 8, 1e-9);
  EXPECT_EQ(stats.at("classes").at(2).at("mean"), 80);
  EXPECT_EQ(stats.at("classes").at(2).at("channel_sds").size(), 2);
  EXPECT_EQ(stats.at("contrast_to_noise").dump(), "[5.0,5.0]");
  EXPECT_EQ(stats.at("warnings").dump(), R"(["first","second"])");
  EXPECT_EQ(stats.at("timing_ms").dump(),
            R"({"total":120.0,"read":7.0,"mask":0.0,"solve":0.0,"write":20.0})");
  EXPECT_TRUE(stats.at("options").at("smoothing").is_null());
}

TEST(Statistics, SurvivesAFileNameThatIsNotUtf8) {
  RandomRun job({{4, 4, 4}}, 3);
  job.record.images = {"caf\xe9 \"1\".nii"};
  EXPECT_EQ(Json::parse(statistics_json(job.run(), {})).at("images").at(0), "caf\uFFFD \"1\".nii");
}

TEST(LabelTable, NamesTissuesOnlyForThreeClasses) {
  EXPECT_THAT(label_table(RandomRun({{4, 4, 4}}, 3).result), testing::HasSubstr("\n2\tGray Matter\tGM\t#"));
  EXPECT_THAT(label_table(RandomRun({{4, 4, 4}}, 4).result), testing::HasSubstr("\n4\tClass 4\t4\t#"));
}

TEST(Trace, ShowsIdleGapsAndKeepsOverlappingStagesApart) {
  using enum Span::Kind;
  const Json trace = Json::parse(
      trace_json({span_at(18, 1, kernel, "sweep"), span_at(10, 5, host, "read"), span_at(12, 9, host, "open"),
                  span_at(14, 2, transfer, "upload"), span_at(15, 2, kernel, "prepare")},
                 "a device"));
  std::map<std::string, Json> events;
  int gaps = 0;
  for (const Json& event : trace.at("traceEvents")) {
    events[event.at("name")] = event;
    gaps += event.at("name") == "idle" ? 1 : 0;
  }
  EXPECT_EQ(gaps, 1);
  EXPECT_EQ(events.at("idle").at("ts"), 7000);
  EXPECT_EQ(events.at("idle").at("dur"), 1000);
  EXPECT_EQ(events.at("upload").at("cat"), "transfer");
  EXPECT_NE(events.at("read").at("tid"), events.at("open").at("tid"));
  EXPECT_EQ(events.at("sweep").at("tid"), events.at("prepare").at("tid"));
}

}  // namespace
}  // namespace mixel::report
