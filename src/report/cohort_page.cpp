#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/chart.hpp"
#include "report/cohort.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"

namespace mixel::report {
namespace {

using ScanStatus = io::CohortScan::Status;

constexpr std::string_view cohort_css = R"(
td{overflow-wrap:anywhere}
.attention td:first-child{width:1%}
.attention td:nth-child(2){width:32%}
.tag{padding:1px 8px;border-radius:10px;font-size:13px;white-space:nowrap;background:#e8ecf0}
.failed,.fail{background:#b3410e;color:#fff}
.outlier,.check{background:#f6c55c}
.warning{background:#fff0c9}
.columns{grid-template-columns:repeat(auto-fit,minmax(min(320px,100%),1fr))}
)";

/// A lost device or an early merge may leave thousands, which would bury the rest.
constexpr std::size_t most_pending_shown = 10;

std::string html_tag(const std::string& word) {
  return fmt::format(R"(<span class="tag {0}">{0}</span>)", word);
}

std::string scan_link(const io::CohortScan& scan) {
  // BIDS repeats the folders in the file's name.
  const std::string file = scan.name.substr(scan.name.rfind('/') + 1);
  const bool in_bids_place = !scan.participant.empty() && scan.name.starts_with(scan.participant + '/') &&
                             scan.name.ends_with("/anat/" + file);
  std::string label = escape(in_bids_place ? file : scan.name);
  if (scan.report.empty()) return label;
  std::string address = "./";
  for (const unsigned char c : scan.report) {
    const bool plain =
        c < 128 && (std::isalnum(c) != 0 || std::string_view("/-_.").find(c) != std::string_view::npos);
    address += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return fmt::format(R"(<a href="{}">{}</a>)", address, label);
}

/// The gravest thing to say of a scan; empty if all is well.
std::string verdict_on(const io::CohortScan& scan, const std::vector<std::string>& outliers) {
  if (scan.status != ScanStatus::done) return status_name(scan.status);
  if (scan.verdict && scan.verdict != Verdict::pass) return verdict_name(*scan.verdict);
  return !outliers.empty() ? "outlier" : !scan.warnings.empty() ? "warning" : "";
}

std::string attention_section(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  std::vector<std::vector<std::string>> rows;
  std::size_t pending = 0;
  for (const std::string verdict : {"failed", "fail", "check", "outlier", "warning", "pending"}) {
    for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
      const io::CohortScan& scan = cohort.scans[i];
      std::vector<std::string> reasons = outlier_notes(measures, i);
      if (verdict_on(scan, reasons) != verdict) continue;
      if (scan.status == ScanStatus::pending && ++pending > most_pending_shown) continue;
      reasons.insert(reasons.begin(), scan.reasons.begin(), scan.reasons.end());
      for (const std::string& warning : scan.warnings) {
        if (std::ranges::count(scan.reasons, warning) == 0) reasons.push_back(warning);
      }
      if (scan.status != ScanStatus::done)
        reasons.push_back(scan.error.empty() ? "Not run yet." : scan.error);
      std::string why;
      for (const std::string& reason : reasons) why += (why.empty() ? "" : "<br>") + escape(reason);
      rows.push_back({html_tag(verdict), scan_link(scan), why});
    }
  }
  if (rows.empty()) return R"(<section class="warnings none"><h2>No scan stands out</h2></section>)";
  std::string body = R"(<div class="attention">)" + html_table({}, rows, "lll") + "</div>";
  if (pending > most_pending_shown)
    body += html_caption(fmt::format("And {} more pending.", pending - most_pending_shown));
  return html_section("Look at these first", body);
}

Axis axis_round(const Measure& measure) {
  double low = measure.median;
  double high = measure.median;
  for (const double value : measure.values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  const double margin = std::max({0.1 * (high - low), 0.02 * std::abs(measure.median), 0.1});
  const std::string unit =
      measure.unit.empty() ? "" : ", " + measure.unit.substr(measure.unit.find_first_not_of(' '));
  return {measure.name + unit, low - margin, high + margin};
}

/// One measure against the brain's volume.
std::string scatter_section(const Measure& volume, const Measure& measure) {
  const Axis x = axis_round(volume);
  Chart chart(x, axis_round(measure), 330, 240);
  chart.line({{x.low, measure.median}, {x.high, measure.median}}, "#999999", true);
  for (const bool outliers : {false, true}) {
    for (std::size_t i = 0; i < measure.values.size(); ++i) {
      if (std::isnan(measure.values[i]) || (volume.is_outlier(i) || measure.is_outlier(i)) != outliers)
        continue;
      chart.dot({volume.values[i], measure.values[i]}, series_colour(outliers ? 1 : 0));
    }
  }
  return html_section(fmt::format("{}: median {:.1f}{}", measure.name, measure.median, measure.unit),
                      chart.svg(measure.name + " against brain volume, a dot for each scan"));
}

std::string scans_section(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  std::vector<std::string> headings{"scan", ""};
  for (const std::string& name : cohort_class_names(cohort.classes)) headings.push_back(name + " ml");
  headings.insert(headings.end(), {"brain ml", "contrast-to-noise"});
  std::vector<std::vector<std::string>> rows;
  for (std::size_t i = 0; i < cohort.scans.size(); ++i) {
    const io::CohortScan& scan = cohort.scans[i];
    const std::string verdict = verdict_on(scan, outlier_notes(measures, i));
    rows.push_back({scan_link(scan), verdict.empty() ? "" : html_tag(verdict)});
    if (scan.status == ScanStatus::done) {
      for (const double ml : scan.volumes_ml) rows.back().push_back(fmt::format("{:.1f}", ml));
      rows.back().push_back(fmt::format("{:.1f}", total_ml(scan)));
      if (scan.contrast_to_noise > 0) rows.back().push_back(fmt::format("{:.1f}", scan.contrast_to_noise));
    }
    rows.back().resize(headings.size());
  }
  const std::string rule = fmt::format(
      "An outlier (orange in the charts) lies more than 3.5 robust standard deviations from the median "
      "(dashed), among at least {} scans. It may be a fault or true anatomy: open its report.",
      least_scans_for_outliers);
  return html_section("All scans", html_table(headings, rows, "ll" + std::string(headings.size() - 2, 'r')) +
                                       html_caption(rule));
}

}  // namespace

std::string cohort_page(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  const auto count = [&](ScanStatus status) {
    return std::ranges::count(cohort.scans, status, &io::CohortScan::status);
  };
  std::string body = cohort.warnings.empty() ? "" : html_warnings(cohort.warnings);
  body += attention_section(cohort, measures);
  if (count(ScanStatus::done) > 1) {
    body += R"(<div class="columns">)";
    for (std::size_t m = 1; m < measures.size(); ++m) body += scatter_section(measures.front(), measures[m]);
    body += "</div>";
  }
  body += scans_section(cohort, measures);
  return html_page(
      fmt::format("Cohort of {} scan{}", cohort.scans.size(), cohort.scans.size() == 1 ? "" : "s"),
      fmt::format("{} done · {} failed · {} pending", count(ScanStatus::done), count(ScanStatus::failed),
                  count(ScanStatus::pending)),
      body, cohort_css);
}

}  // namespace mixel::report
