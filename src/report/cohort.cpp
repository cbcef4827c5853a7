#include "report/cohort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "mixel/error.hpp"
#include "report/cohort_table.hpp"

namespace mixel::report {
namespace {

/// Of the left and the right one together.
Quantity paired_structure(const std::string& name, const std::string& structure) {
  return {name, " ml",
          [left = "Left-" + structure, right = "Right-" + structure](const io::CohortScan& scan) {
            double sum = 0;
            for (const auto& [any, ml] : scan.structures_ml) sum += any == left || any == right ? ml : 0;
            return sum > 0 ? sum : NAN;
          },
          0.05};
}

Quantity hippocampi() { return paired_structure("hippocampi", "Hippocampus"); }

Quantity ventricles() {
  Quantity quantity = paired_structure("lateral ventricles", "Lateral-Ventricle");
  quantity.logarithmic = true;
  quantity.least_sd_share = 0;
  // Healthy people of one age differ by at least this factor, as a logarithm.
  quantity.least_sd = 0.25;
  return quantity;
}

void drop_empty(std::vector<Measure>& measures, std::size_t kept) {
  const auto is_empty = [](const Measure& measure) { return std::isnan(measure.median); };
  measures.erase(std::remove_if(measures.begin() + kept, measures.end(), is_empty), measures.end());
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

double parenchyma_ml(const io::CohortScan& scan) {
  return scan.volumes_ml.size() == 3 ? scan.volumes_ml[1] + scan.volumes_ml[2] : NAN;
}

std::vector<Measure> cohort_measures(const io::CohortSummary& cohort) {
  std::vector<Measure> measures{measure_cohort(cohort, {"brain volume", " ml", total_ml, 0.05})};
  const std::vector<std::string> names = cohort_class_names(cohort.classes);
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto share = [k](const io::CohortScan& scan) { return 100 * scan.volumes_ml[k] / total_ml(scan); };
    measures.push_back(measure_cohort(cohort, {names[k] + " share", "%", share, 0, 1}));
  }
  const auto ratio = [](const io::CohortScan& scan) {
    return scan.contrast_to_noise > 0 ? scan.contrast_to_noise : NAN;
  };
  measures.push_back(measure_cohort(
      cohort, {.name = "contrast-to-noise", .of = ratio, .least_sd_share = 0.1, .follows_head_size = false}));
  // A cleaner scan needs no second look.
  for (Measure::Judged& scan : measures.back().scans) scan.high = std::numeric_limits<double>::infinity();
  const auto head = [](const io::CohortScan& scan) { return scan.intracranial_ml.value_or(NAN); };
  for (const Quantity& quantity : {Quantity{.name = "intracranial volume",
                                  .unit = " ml",
                                  .of = head,
                                  .least_sd_share = 0.05,
                                  .follows_head_size = false},
                                   hippocampi(), ventricles()}) {
    measures.push_back(measure_cohort(cohort, quantity));
  }
  drop_empty(measures, 1);
  return measures;
}

std::vector<Measure> measures_by_age(const io::CohortSummary& cohort) {
  std::vector<Quantity> quantities;
  for (const std::string& name : cohort_class_names(cohort.classes)) {
    quantities.push_back({name, " ml",
                          [k = quantities.size()](const io::CohortScan& scan) { return scan.volumes_ml[k]; },
                          0.02});
  }
  const auto filling = [](const io::CohortScan& scan) {
    return 100 * parenchyma_ml(scan) / scan.intracranial_ml.value_or(NAN);
  };
  const auto lesions = [](const io::CohortScan& scan) { return scan.lesions_ml.value_or(NAN); };
  quantities.insert(quantities.end(), {{"parenchyma over ICV", "%", filling, 0, 1},
                                       hippocampi(),
                                       ventricles(),
                                       {"lesions", " ml", lesions, 0, 1}});
  std::vector<Measure> measures;
  for (Quantity& quantity : quantities) {
    quantity.follows_head_size = false;
    measures.push_back(measure_cohort(cohort, quantity));
  }
  drop_empty(measures, 0);
  return measures;
}

std::vector<std::string> outlier_notes(const std::vector<Measure>& measures, std::size_t scan) {
  std::vector<std::string> notes;
  for (const Measure& measure : measures) {
    if (!measure.is_outlier(scan)) continue;
    const Measure::Judged& judged = measure.scans[scan];
    const std::string after = judged.after_age         ? judged.after_head_size ? "age and head size" : "age"
                              : judged.after_head_size ? "head size"
                                                       : "";
    notes.push_back(fmt::format("{0} {1}: {2:.1f}{3} ({4} {5:.1f}{3}{6})",
                                judged.value < judged.low ? "low" : "high", measure.name, judged.value,
                                measure.unit, after.empty() ? "median" : "expected", judged.expected,
                                after.empty() ? "" : " for its " + after));
  }
  return notes;
}

}  // namespace mixel::report

namespace mixel::io {

const char* status_name(CohortScan::Status status) {
  return std::array{"pending", "done", "failed"}.at(static_cast<std::size_t>(status));
}

std::string cohort_page_name(std::size_t page) {
  return page == 0 ? "index.html" : fmt::format("index-{}.html", page + 1);
}

CohortFiles cohort_files(const CohortSummary& cohort) {
  for (const CohortScan& scan : cohort.scans) {
    if (scan.status == CohortScan::Status::done && std::ssize(scan.volumes_ml) != cohort.classes) {
      throw InputError(
          fmt::format("The scan '{}' needs a volume for each of {} classes.", scan.name, cohort.classes));
    }
  }
  const std::vector<report::Measure> measures = report::cohort_measures(cohort);
  report::TableFiles volumes = report::volumes_table(cohort, measures);
  report::TableFiles changes = report::changes_table(cohort);
  std::vector<std::string> pages = report::cohort_pages(cohort, measures);
  return {std::move(volumes.tsv),
          std::move(volumes.json),
          std::move(pages.front()),
          {std::make_move_iterator(pages.begin() + 1), std::make_move_iterator(pages.end())},
          std::move(changes.tsv),
          std::move(changes.json),
          report::passed_over_table(cohort)};
}

}  // namespace mixel::io
