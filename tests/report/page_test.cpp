#include <gmock/gmock.h>

#include "fixtures.hpp"
#include "report/chart.hpp"
#include "report/html.hpp"
#include "report/intensities.hpp"
#include "report/segmentation_page.hpp"

namespace mixel::report {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Html, EscapesMarkupAndDropsWhatIsNotUtf8) {
  EXPECT_EQ(escape("<a b=\"c\">&'é\xff\n"), "&#60;a b=&#34;c&#34;&#62;&#38;&#39;é ");
}

TEST(Chart, PutsTicksOnRoundValues) {
  EXPECT_THAT(ticks({.low = -7, .high = 113}), testing::ElementsAre(0, 20, 40, 60, 80, 100));
  EXPECT_THAT(ticks({.low = 0.5, .high = 2.5, .finest_step = 1}), testing::ElementsAre(1, 2));
  EXPECT_THAT(ticks({.low = 1, .high = 2000, .logarithmic = true}), testing::ElementsAre(1, 10, 100, 1000));
  EXPECT_THAT(ticks({.low = 3, .high = 3}), testing::IsEmpty());
}

TEST(Histogram, HasNoCombWhenThereAreFewerGreyLevelsThanBins) {
  IntensitySample sample;
  std::minstd_rand random(3);
  for (int i = 0; i < 100'000; ++i) sample.observed.push_back(random() % 60);
  sample.bias.assign(sample.observed.size(), 1);
  sample.labels.assign(sample.observed.size(), 2);
  const Histogram histogram = class_histogram(sample, 2, 100);
  const double level = 100.0 / 60 * (histogram.range.high - histogram.range.low) / 100;
  for (int bin = 10; bin < 90; ++bin) EXPECT_NEAR(histogram.percent[1][bin], level, 0.15 * level);
  EXPECT_THAT(histogram.percent[0], testing::Each(0));
}

TEST(Page, PutsWarningsFirstAndKeepsUsersTextAsText) {
  RandomRun job({{12, 12, 12}}, 3);
  const std::string markup = "<script>{}\"";
  job.save.prefix = markup;
  job.record = {.images = {markup},
                .priors = {markup},
                .mask = markup,
                .warnings = {"from reading"},
                .notes = {markup}};
  job.input.priors = job.input.channels;
  job.result.warnings = {markup};
  job.result.device.name = markup;
  const std::string page = segmentation_page(job.run());
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, HasSubstr("2 warnings</h2><ul><li>from reading</li><li>&#60;script&#62;{}&#34;</li>"));
  EXPECT_EQ(page.find("<section"), page.find("<section class=\"warnings\""));
}

TEST(Page, StaysUnderOneMegabyteForPureNoise) {
  const RandomRun job({{256, 256, 40}}, 8, 4);
  EXPECT_LT(segmentation_page(job.run()).size(), 1'000'000);
}

TEST(Page, StaysUnderOneMegabyteForAMaskOfSpeckles) {
  RandomRun job({{256, 256, 256}}, 2, 4);
  for (std::uint8_t& label : job.result.labels) label -= 1;
  EXPECT_LT(segmentation_page(job.run()).size(), 1'000'000);
}

TEST(Page, ShowsVolumesOfAnyShapeWithoutLoadingAnything) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 20; ++trial) {
    Grid grid{{3 + random() % 20, 3 + random() % 20, 3 + random() % 20}, {0.5, 1, 4}};
    if (trial % 2 == 0) grid.size.at(trial % 3) = 1;
    const std::string page = segmentation_page(RandomRun(grid, 2 + trial % 7).run());
    for (const char* part : {"axial slice", "coronal slice", "sagittal slice", "Histogram", "Bias field"}) {
      EXPECT_THAT(page, HasSubstr(part));
    }
    for (const char* fault : {"nan,", ">nan", "inf,", "src=", "href=\"http"})
      EXPECT_THAT(page, Not(HasSubstr(fault)));
  }
}

}  // namespace
}  // namespace mixel::report
