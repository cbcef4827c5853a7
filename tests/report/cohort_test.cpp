#include "report/cohort.hpp"

#include <gmock/gmock.h>

#include "mixel/error.hpp"

namespace mixel::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

io::CohortSummary alike_scans(int count) {
  io::CohortSummary cohort;
  for (int i = 0; i < count; ++i) {
    cohort.scans.push_back({.name = "scan" + std::to_string(i),
                            .status = io::CohortScan::Status::done,
                            .volumes_ml = {250.0 + i, 700, 550},
                            .contrast_to_noise = 5});
  }
  return cohort;
}

TEST(Cohort, FindsOutliersButNotTriflesOrCleanScans) {
  io::CohortSummary cohort = alike_scans(9);
  cohort.scans[1].volumes_ml = {125, 350, 275};
  cohort.scans[2].volumes_ml = {250, 850, 400};
  cohort.scans[3].contrast_to_noise = 2;
  cohort.scans[4].contrast_to_noise = 20;
  cohort.scans[5].volumes_ml = {270, 730, 560};
  cohort.scans[6] = {.status = io::CohortScan::Status::failed};
  const std::vector<Measure> measures = cohort_measures(cohort);
  EXPECT_THAT(outlier_notes(measures, 1), ElementsAre("low brain volume: 750.0 ml (median 1503.5 ml)"));
  EXPECT_THAT(outlier_notes(measures, 2), ElementsAre(HasSubstr("high GM"), HasSubstr("low WM")));
  EXPECT_THAT(outlier_notes(measures, 3), ElementsAre(HasSubstr("low contrast-to-noise")));
  for (const int usual : {0, 4, 5, 6, 7, 8}) EXPECT_THAT(outlier_notes(measures, usual), IsEmpty()) << usual;

  cohort.scans.resize(least_scans_for_outliers - 1);
  EXPECT_THAT(outlier_notes(cohort_measures(cohort), 1), IsEmpty());
}

TEST(Cohort, ThePagePutsFailuresOutliersAndWarningsFirst) {
  io::CohortSummary cohort = alike_scans(9);
  cohort.scans[5] = {.name = "scan5"};
  cohort.scans[6].warnings = {"<b>odd"};
  cohort.scans[7].contrast_to_noise = 1;
  cohort.scans[8] = {.name = "scan8", .status = io::CohortScan::Status::failed, .error = "<b>bad"};
  cohort.warnings = {"<b>left out"};
  const std::string page = io::cohort_files(cohort).page_html;
  std::size_t before = 0;
  for (const char* part : {"left out", "scan8", "scan7", "scan6", "scan5", "<svg", "scan0"}) {
    ASSERT_THAT(page, HasSubstr(part));
    EXPECT_LT(std::exchange(before, page.find(part)), page.find(part)) << part;
  }
  EXPECT_THAT(page, testing::Not(HasSubstr("<b>")));
}

TEST(Cohort, RefusesAFinishedScanWithoutItsVolumes) {
  io::CohortSummary cohort = alike_scans(1);
  cohort.classes = 4;
  EXPECT_THROW(io::cohort_files(cohort), InputError);
}

}  // namespace
}  // namespace mixel::report
