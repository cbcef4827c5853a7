#include "report/cohort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "mixel/error.hpp"

namespace mixel::report {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// The usual range is Iglewicz and Hoaglin's: 3.5 standard deviations, estimated from the median absolute
/// deviation. `least_sd` of the median keeps a cohort of near copies from flagging trifles.
Measure measure_cohort(const io::CohortSummary& cohort, std::string name, std::string unit,
                       const std::function<double(const io::CohortScan&)>& value_of,
                       const std::function<double(double)>& least_sd) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Measure measure{.name = std::move(name), .unit = std::move(unit), .low = -infinity, .high = infinity};
  std::vector<double> known;
  for (const io::CohortScan& scan : cohort.scans) {
    const double value = scan.status == io::CohortScan::Status::done ? value_of(scan) : NAN;
    measure.values.push_back(std::isfinite(value) ? value : NAN);
    if (std::isfinite(value)) known.push_back(value);
  }
  if (known.empty()) return measure;
  measure.median = median_of(known);
  if (known.size() < least_scans_for_outliers) return measure;
  for (double& value : known) value = std::abs(value - measure.median);
  const double reach = 3.5 * std::max(1.4826 * median_of(known), least_sd(measure.median));
  measure.low = measure.median - reach;
  measure.high = measure.median + reach;
  return measure;
}

}  // namespace

std::vector<std::string> cohort_class_names(int classes) {
  if (classes == 3) return {"CSF", "GM", "WM"};
  std::vector<std::string> names;
  for (int k = 1; k <= classes; ++k) names.push_back("class" + std::to_string(k));
  return names;
}

double total_ml(const io::CohortScan& scan) {
  return std::reduce(scan.volumes_ml.begin(), scan.volumes_ml.end());
}

std::vector<Measure> cohort_measures(const io::CohortSummary& cohort) {
  std::vector<Measure> measures{
      measure_cohort(cohort, "brain volume", " ml", total_ml, [](double median) { return 0.05 * median; })};
  const std::vector<std::string> names = cohort_class_names(cohort.classes);
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto share = [k](const io::CohortScan& scan) { return 100 * scan.volumes_ml[k] / total_ml(scan); };
    measures.push_back(measure_cohort(cohort, names[k] + " share", "%", share, [](double) { return 1.0; }));
  }
  const auto ratio = [](const io::CohortScan& scan) {
    return scan.contrast_to_noise > 0 ? scan.contrast_to_noise : NAN;
  };
  measures.push_back(
      measure_cohort(cohort, "contrast-to-noise", "", ratio, [](double median) { return 0.1 * median; }));
  // A cleaner scan needs no second look.
  measures.back().high = std::numeric_limits<double>::infinity();
  return measures;
}

std::vector<std::string> outlier_notes(const std::vector<Measure>& measures, std::size_t scan) {
  std::vector<std::string> notes;
  for (const Measure& measure : measures) {
    if (!measure.is_outlier(scan)) continue;
    const double value = measure.values[scan];
    notes.push_back(fmt::format("{0} {1}: {2:.1f}{4} (median {3:.1f}{4})",
                                value < measure.low ? "low" : "high", measure.name, value, measure.median,
                                measure.unit));
  }
  return notes;
}

}  // namespace mixel::report

namespace mixel::io {

const char* status_name(CohortScan::Status status) {
  return std::array{"pending", "done", "failed"}.at(static_cast<std::size_t>(status));
}

CohortFiles cohort_files(const CohortSummary& cohort) {
  for (const CohortScan& scan : cohort.scans) {
    if (scan.status == CohortScan::Status::done && std::ssize(scan.volumes_ml) != cohort.classes) {
      throw InputError("result_mismatch", fmt::format("The scan '{}' needs a volume for each of {} classes.",
                                                      scan.name, cohort.classes));
    }
  }
  const std::vector<report::Measure> measures = report::cohort_measures(cohort);
  return {report::cohort_table(cohort, measures), report::cohort_columns(cohort),
          report::cohort_page(cohort, measures)};
}

}  // namespace mixel::io
