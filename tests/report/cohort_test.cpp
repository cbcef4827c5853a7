#include "report/cohort.hpp"

#include <gmock/gmock.h>

#include <random>

#include "mixel/error.hpp"
#include "mixel/save.hpp"
#include "report/cohort_likeness.hpp"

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

/// Tissue that scales with the head, and that shrinks ever faster with age.
io::CohortScan person(double age, double head_ml, std::mt19937& random) {
  std::uniform_real_distribution<double> noise(0.98, 1.02);
  const double lost = 0.25 * (age / 90) * (age / 90);
  const double gm = 0.5 * head_ml * (1 - lost) * noise(random);
  const double wm = 0.35 * head_ml * (1 - lost) * noise(random);
  return {.status = io::CohortScan::Status::done,
          .volumes_ml = {0.95 * head_ml - gm - wm, gm, wm},
          .intracranial_ml = head_ml,
          .age_years = age};
}

TEST(Cohort, JudgesOutliersAfterAgeAndHeadSize) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> share;
    io::CohortSummary cohort;
    const double oldest = seed % 2 == 0 ? 35 : 85;
    for (int i = 0; i < 30; ++i)
      cohort.scans.push_back(person(20 + (oldest - 20) * share(random), 1300 + 400 * share(random), random));
    cohort.scans[0] = person(90, 1500, random);
    cohort.scans[1] = person(90, 1500, random);
    cohort.scans[1].age_years = 28;
    std::vector<Measure> measures = cohort_measures(cohort);
    EXPECT_THAT(outlier_notes(measures, 1), testing::Contains(HasSubstr("for its age and head size")))
        << seed;
    for (std::size_t i = 0; i < cohort.scans.size(); ++i)
      EXPECT_EQ(outlier_notes(measures, i).empty(), i != 1) << seed << ' ' << i;
    if (oldest > 35) continue;
    cohort.scans[0].age_years.reset();
    EXPECT_THAT(outlier_notes(cohort_measures(cohort), 0), testing::Not(IsEmpty())) << seed;
  }
}

TEST(Cohort, AVastContactSheetGoesOnOverPagesWorstFirst) {
  io::CohortSummary cohort = alike_scans(600);
  for (io::CohortScan& scan : cohort.scans) scan.picture = "jpeg";
  cohort.scans[599].verdict = Verdict::fail;
  const io::CohortFiles files = io::cohort_files(cohort);
  ASSERT_EQ(files.further_pages_html.size(), 2U);
  const std::string sheet = files.page_html.substr(files.page_html.find("<figure"));
  EXPECT_LT(sheet.find("scan599"), sheet.find("scan0 "));
  EXPECT_THAT(sheet, HasSubstr("./index-3.html"));
  std::size_t pictures = 0;
  for (const std::string& page : {sheet, files.further_pages_html[0], files.further_pages_html[1]}) {
    for (std::size_t at = 0; (at = page.find("base64,anBlZw==", at)) != std::string::npos; ++at) ++pictures;
  }
  EXPECT_EQ(pictures, 600U);
}

TEST(Cohort, ChangesRunFromTheFirstSession) {
  io::CohortSummary cohort = alike_scans(6);
  EXPECT_THAT(io::cohort_files(cohort).changes_tsv, IsEmpty());
  std::size_t i = 0;
  for (const auto& [participant, session] : {std::pair{"a", "ses-10"},
                                             {"a", "ses-2"},
                                             {"b", "ses-post"},
                                             {"b", "ses-pre"},
                                             {"c", "ses-1"},
                                             {"c", "ses-1"}}) {
    cohort.scans[i].participant = participant;
    cohort.scans[i++].session = session;
  }
  cohort.scans[0].age_years = 62;
  cohort.scans[1].age_years = 60;
  cohort.scans[2].age_years = cohort.scans[3].age_years = 40;
  const std::string table = io::cohort_files(cohort).changes_tsv;
  EXPECT_THAT(table, HasSubstr("\nscan0\ta\tses-10\tscan1\tses-2\t2.000\tn/a\t-1.000\t-0.398\t-0.500\t"));
  EXPECT_THAT(table, HasSubstr("\nscan2\tb\tses-post\tscan3\tses-pre\tn/a\tn/a\t-1.000\t-0.395\tn/a\t"));
  EXPECT_EQ(std::ranges::count(table, '\n'), 3);

  cohort.scans[0].version = "9.9.9";
  EXPECT_THAT(io::cohort_files(cohort).changes_tsv,
              HasSubstr("\nscan0\ta\tses-10\tscan1\tses-2\t2.000\tcheck\tn/a\tn/a\tn/a\t"));
}

TEST(Cohort, AChangeStartsFromTheFirstUsableVisitAndItsMostAlikeScan) {
  io::CohortSummary cohort = alike_scans(5);
  for (std::size_t i = 0; const char* session : {"ses-1", "ses-2", "ses-2", "ses-3", "ses-4"}) {
    cohort.scans[i].participant = "a";
    cohort.scans[i++].session = session;
  }
  cohort.scans[0].verdict = Verdict::fail;
  cohort.scans[2].acquisition.contrast_agent = cohort.scans[3].acquisition.contrast_agent = true;
  cohort.scans[4].status = io::CohortScan::Status::pending;
  const std::string table = io::cohort_files(cohort).changes_tsv;
  EXPECT_THAT(table, HasSubstr("\nscan0\ta\tses-1\tscan1\tses-2\tn/a\tfail\tn/a\tn/a\t"));
  EXPECT_THAT(table, HasSubstr("\nscan3\ta\tses-3\tscan2\tses-2\tn/a\tn/a\t1.000\t"));
  EXPECT_THAT(table, testing::EndsWith("\tn/a\tthis scan is pending\n"));

  cohort.scans[0].verdict.reset();
  cohort.scans[0].basis.contrasts = {"flair"};
  EXPECT_THAT(io::cohort_files(cohort).changes_tsv, HasSubstr("\nscan3\ta\tses-3\tscan2\t"));
}

TEST(Cohort, DatedVisitsAreInOrderThoughAnotherHasNoDate) {
  io::CohortSummary cohort = alike_scans(3);
  for (io::CohortScan& scan : cohort.scans)
    std::tie(scan.participant, scan.session) = std::pair("a", scan.name);
  cohort.scans[0].time_years = 2;
  cohort.scans[2].time_years = 1;
  EXPECT_THAT(io::cohort_files(cohort).changes_tsv, HasSubstr("\nscan0\ta\tscan0\tscan2\tscan2\t1.000\t"));
}

TEST(Cohort, ScansDifferByHowTheyWereMadeAndMeasured) {
  const io::CohortScan usual{
      .acquisition = {.manufacturer = "SIEMENS", .field_strength_t = 3, .echo_time_s = 0.003, .scanner = 1},
      .basis = {{"t1", "t2", "flair"}, {1, 1, 1.2}, "auto"}};
  const auto differences_after = [&](const auto& change) {
    io::CohortScan later = usual;
    change(later);
    return differences_between(usual, later);
  };
  EXPECT_THAT(differences_after([](auto& scan) {
                scan.acquisition = {.manufacturer = "Siemens Healthineers", .field_strength_t = 2.89};
                scan.basis = {{"t1", "flair", "t2"}, {1.2, 1.05, 1.05}};
              }),
              IsEmpty());
  EXPECT_THAT(differences_after([](auto& scan) { scan.acquisition.scanner = 2; }),
              ElementsAre(HasSubstr("scanners")));
  EXPECT_THAT(differences_after([](auto& scan) { scan.acquisition.field_strength_t = 1.5; }),
              ElementsAre(HasSubstr("scanners")));
  EXPECT_THAT(differences_after([](auto& scan) { scan.acquisition.echo_time_s = 0.01; }),
              ElementsAre(HasSubstr("sequences")));
  EXPECT_THAT(differences_after([](auto& scan) { scan.basis.contrasts = {"flair"}; }),
              ElementsAre("the images differ: t1+flair+t2, then flair"));
  EXPECT_THAT(differences_after([](auto& scan) { scan.basis.mask = "nonzero"; }),
              ElementsAre(HasSubstr("masks")));
  EXPECT_THAT(differences_after([](auto& scan) { scan.basis.lesions_given = true; }),
              ElementsAre(HasSubstr("lesion mask")));
}

TEST(Notices, AContrastAgentIsToldOnceIfBothTagsAndImageShowIt) {
  Result result;
  result.notices = {{"contrast_agent", "By its look."}, {"other", "Else."}};
  const std::vector<Notice> notices =
      io::all_notices({.notices = {{"contrast_agent", "By its tags."}}}, result);
  EXPECT_THAT(notices, ElementsAre(testing::Field(&Notice::message, "By its tags."),
                                   testing::Field(&Notice::code, "other")));
}

TEST(Cohort, RefusesAFinishedScanWithoutItsVolumes) {
  io::CohortSummary cohort = alike_scans(1);
  cohort.classes = 4;
  EXPECT_THROW(io::cohort_files(cohort), InputError);
}

}  // namespace
}  // namespace mixel::report
