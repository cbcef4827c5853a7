#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/chart.hpp"
#include "report/cohort.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"

namespace mixel::report {
namespace {

/// A value for each scan; NaN where there is none.
struct Values {
  std::string title;
  std::vector<double> of;
};

Values values_of(const Measure& measure) {
  Values values{measure.name + (measure.unit.empty()
                                    ? ""
                                    : ", " + measure.unit.substr(measure.unit.find_first_not_of(' ')))};
  for (const Measure::Judged& scan : measure.scans) values.of.push_back(scan.value);
  return values;
}

Axis axis_round(const Values& values) {
  double low = NAN;
  double high = NAN;
  for (const double value : values.of) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  const double margin = std::max({0.1 * (high - low), 0.02 * std::abs(high), 0.1});
  return {values.title, low >= 0 ? std::max(0.0, low - margin) : low - margin, high + margin};
}

/// Dots that would cover each other are drawn once, which keeps the chart of a vast cohort light.
std::string scatter(const Values& x, const Values& y, const std::vector<bool>& outliers,
                    const std::vector<Point>& line) {
  const Axis across = axis_round(x);
  const Axis up = axis_round(y);
  Chart chart(across, up, 330, 240);
  const auto cell = [](const Axis& axis, double value) {
    return std::lround(70 * (value - axis.low) / (axis.high - axis.low));
  };
  for (const bool outlying : {false, true}) {
    std::set<std::pair<long, long>> drawn;
    for (std::size_t i = 0; i < x.of.size(); ++i) {
      if (outliers[i] != outlying || std::isnan(x.of[i] + y.of[i])) continue;
      if (drawn.emplace(cell(across, x.of[i]), cell(up, y.of[i])).second)
        chart.dot({x.of[i], y.of[i]}, series_colour(outlying ? 1 : 0));
    }
  }
  chart.line(line, "#555555", true);
  return chart.svg(y.title + " against " + x.title + ", a dot for each scan");
}

/// The median of what is expected in each band of ages.
std::vector<Point> trend_of(const Measure& measure, const Values& ages) {
  constexpr std::size_t most_bands = 20;
  constexpr std::size_t least_in_a_band = 3;
  std::vector<Point> points;
  for (std::size_t i = 0; i < ages.of.size(); ++i) {
    if (measure.scans[i].after_age) points.push_back({ages.of[i], measure.scans[i].expected});
  }
  std::ranges::sort(points, {}, &Point::x);
  const std::size_t bands = std::min(most_bands, points.size() / least_in_a_band);
  std::vector<Point> trend;
  for (std::size_t band = 0; band < bands; ++band) {
    const auto first = points.begin() + band * points.size() / bands;
    const auto end = points.begin() + (band + 1) * points.size() / bands;
    const auto middle = first + (end - first) / 2;
    const double age = middle->x;
    std::ranges::nth_element(first, middle, end, {}, &Point::y);
    trend.push_back({age, middle->y});
  }
  return trend;
}

}  // namespace

std::string cohort_charts(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  if (std::ranges::count(cohort.scans, io::CohortScan::Status::done, &io::CohortScan::status) < 2) return "";
  Values ages{"age, years"};
  std::vector<bool> outliers;
  for (const io::CohortScan& scan : cohort.scans) {
    ages.of.push_back(scan.status == io::CohortScan::Status::done ? scan.age_years.value_or(NAN) : NAN);
    outliers.push_back(std::ranges::any_of(
        measures, [&](const Measure& measure) { return measure.is_outlier(outliers.size()); }));
  }
  std::string html = R"(<div class="columns">)";
  const bool has_ages = std::ranges::count_if(ages.of, [](double age) { return std::isfinite(age); }) > 1;
  for (const Measure& measure : has_ages ? measures_by_age(cohort) : std::vector<Measure>())
    html += html_section(measure.name + " against age",
                         scatter(ages, values_of(measure), outliers, trend_of(measure, ages)));
  const Values volume = values_of(measures.front());
  const Axis x = axis_round(volume);
  for (std::size_t m = 1; m < measures.size(); ++m) {
    const Measure& measure = measures[m];
    html += html_section(
        fmt::format("{}: median {:.1f}{}", measure.name, measure.median, measure.unit),
        scatter(volume, values_of(measure), outliers, {{x.low, measure.median}, {x.high, measure.median}}));
  }
  return html + "</div>" +
         html_caption(fmt::format(
             "An outlier (orange) lies more than 3.5 robust standard deviations from what the other scans "
             "lead one to expect, after age and head size where they are known. It takes {} scans. It may be "
             "a fault or true anatomy: open its report.",
             least_scans_for_outliers));
}

}  // namespace mixel::report
