// What to expect of a scan, given the others: a regression on age and head size that outliers do not move.

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "report/cohort.hpp"

namespace mixel::report {
namespace {

/// Iglewicz and Hoaglin's limit, in standard deviations.
constexpr double outlier_sds = 3.5;
/// Scans farther out than this do not shape the fit.
constexpr double trimming_sds = 3;
constexpr int trimming_rounds = 10;
/// Of a normal distribution.
constexpr double sd_per_median_deviation = 1.4826;
/// Fewer scans cannot show that a trend with age bends.
constexpr std::size_t least_scans_for_a_curve = 10;

struct Observation {
  std::size_t scan = 0;
  double value = 0;
  /// 1, age, its square and head size, each about 1 in size; 0 for one that is not used.
  Eigen::Vector4d terms;
  double expected = 0;
  /// How much wider than the cohort's own scatter its error is, as a fit is unsure far from the other scans.
  double widening = 1;
  bool shapes_fit = true;
};

double median_of(std::vector<double> values) {
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

template <class Of>
double median_over(const std::vector<Observation>& observations, const Of& of) {
  std::vector<double> values(observations.size());
  std::ranges::transform(observations, values.begin(), of);
  return median_of(std::move(values));
}

double scatter_of(const std::vector<Observation>& all) {
  return sd_per_median_deviation * median_over(all, [](const Observation& one) {
           return std::abs(one.value - one.expected) / one.widening;
         });
}

double sd_for(const Observation& one, double scatter, const Quantity& quantity) {
  return one.widening *
         std::max({scatter, quantity.least_sd, quantity.least_sd_share * std::abs(one.expected)});
}

/// Least squares, in which each scan is predicted from the others alone.
void predict_from_others(std::vector<Observation>& all) {
  // Slight, so that a term in which no other scan varies leaves a scan unjudged.
  Eigen::Matrix4d products = 1e-6 * Eigen::Matrix4d::Identity();
  Eigen::Vector4d moments = Eigen::Vector4d::Zero();
  for (const Observation& one : all) {
    if (!one.shapes_fit) continue;
    products += one.terms * one.terms.transpose();
    moments += one.terms * one.value;
  }
  const Eigen::Matrix4d inverse = products.inverse();
  const Eigen::Vector4d slopes = inverse * moments;
  for (Observation& one : all) {
    const double fitted = one.terms.dot(slopes);
    const double leverage = one.terms.dot(inverse * one.terms);
    const double left = std::max(1 - leverage, 1e-9);
    one.expected = one.shapes_fit ? one.value - (one.value - fitted) / left : fitted;
    one.widening = std::sqrt(one.shapes_fit ? 1 / left : 1 + leverage);
  }
}

/// Returns the scatter. It starts from the median, which outliers cannot move.
double fit_robustly(std::vector<Observation>& all, const Quantity& quantity, bool has_terms) {
  const double median = median_over(all, [](const Observation& one) { return one.value; });
  for (Observation& one : all) one.expected = median;
  for (int round = 0; has_terms && round < trimming_rounds; ++round) {
    const double scatter = scatter_of(all);
    bool changed = round == 0;
    for (Observation& one : all) {
      const bool is_near =
          std::abs(one.value - one.expected) <= trimming_sds * sd_for(one, scatter, quantity);
      changed = std::exchange(one.shapes_fit, is_near) != is_near || changed;
    }
    if (!changed) break;
    predict_from_others(all);
  }
  return scatter_of(all);
}

/// Of the scans that have a value and all that is asked for.
std::vector<Observation> observations_of(const io::CohortSummary& cohort, const Measure& measure,
                                         bool logarithmic, bool age, bool head) {
  std::vector<Observation> all;
  for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
    const io::CohortScan& scan = cohort.scans[i];
    const double value = logarithmic ? std::log(measure.scans[i].value) : measure.scans[i].value;
    const Eigen::Vector4d terms(1, age ? scan.age_years.value_or(NAN) / 30 : 0, 0,
                                head ? scan.intracranial_ml.value_or(NAN) / 300 : 0);
    if (std::isfinite(value + terms.sum())) all.push_back({i, value, terms});
  }
  const double usual_age = median_over(all, [](const Observation& one) { return one.terms[1]; });
  const double usual_head = median_over(all, [](const Observation& one) { return one.terms[3]; });
  for (Observation& one : all) {
    one.terms -= Eigen::Vector4d(0, usual_age, 0, usual_head);
    if (all.size() >= least_scans_for_a_curve) one.terms[2] = one.terms[1] * one.terms[1];
  }
  return all;
}

}  // namespace

Measure measure_cohort(const io::CohortSummary& cohort, const Quantity& quantity) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Measure measure{quantity.name, quantity.unit};
  std::vector<double> known;
  for (const io::CohortScan& scan : cohort.scans) {
    const double value = scan.status == io::CohortScan::Status::done ? quantity.of(scan) : NAN;
    measure.scans.push_back({std::isfinite(value) ? value : NAN, NAN, -infinity, infinity});
    if (std::isfinite(value)) known.push_back(value);
  }
  measure.median = median_of(known);
  const auto in_units = [&](double value) { return quantity.logarithmic ? std::exp(value) : value; };
  // Each scan ends up with the fullest model that it has the terms for.
  for (const auto& [age, head] : {std::pair{false, false}, {false, true}, {true, false}, {true, true}}) {
    if (head && !quantity.follows_head_size) continue;
    std::vector<Observation> all = observations_of(cohort, measure, quantity.logarithmic, age, head);
    if (all.size() < least_scans_for_outliers) continue;
    const double scatter = fit_robustly(all, quantity, age || head);
    for (const Observation& one : all) {
      const double reach = outlier_sds * sd_for(one, scatter, quantity);
      Measure::Judged& judged = measure.scans[one.scan];
      judged = {judged.value,
                in_units(one.expected),
                in_units(one.expected - reach),
                in_units(one.expected + reach),
                age,
                head};
    }
  }
  return measure;
}

}  // namespace mixel::report
