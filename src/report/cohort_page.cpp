#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "report/cohort.hpp"
#include "report/cohort_picture.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"
#include "report/picture.hpp"
#include "support/readable.hpp"

namespace mixel::report {
namespace {

using ScanStatus = io::CohortScan::Status;

constexpr std::string_view cohort_css = R"(
td{overflow-wrap:anywhere}
.attention td:first-child{width:1%}
.attention td:nth-child(2){width:24%}
.tag{padding:1px 8px;border-radius:10px;font-size:13px;white-space:nowrap;background:#e8ecf0}
.failed,.fail{background:#b3410e;color:#fff}
.outlier,.check{background:#f6c55c}
.warning{background:#fff0c9}
.columns{grid-template-columns:repeat(auto-fit,minmax(min(320px,100%),1fr))}
.columns+.caption{margin:0 0 16px}
.sheet{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(280px,100%),1fr));gap:14px;margin:12px 0}
.sheet figure{margin:0;font-size:13px;overflow-wrap:anywhere;break-inside:avoid}
.sheet svg{background:#000;border-radius:4px;margin-bottom:4px}
.sheet small{display:block;color:#566270}
.legend .swatch{margin-left:12px}
nav{line-height:1.9}
nav a,nav strong{padding:2px 7px}
summary{cursor:pointer}
)";

/// A lost device or an early merge may leave thousands, which would bury the rest.
constexpr std::size_t most_pending_shown = 10;
constexpr std::size_t most_rows_shown = 100;
constexpr std::size_t most_warnings_shown = 10;
/// A page of about 2 MB.
constexpr std::size_t scans_on_a_page = 250;

/// The gravest first.
constexpr std::array standings{"failed", "fail", "check", "outlier", "warning", "pending", "pass", ""};
constexpr std::size_t first_good_standing = 6;

/// File names may be in any encoding.
std::string shown(std::string_view text) { return escape(support::readable(text)); }

std::string html_tag(const std::string& word) {
  return fmt::format(R"(<span class="tag {0}">{0}</span>)", word);
}

std::string scan_label(const io::CohortScan& scan) {
  // BIDS repeats the folders in the file's name.
  const std::string file = scan.name.substr(scan.name.rfind('/') + 1);
  const bool in_bids_place = !scan.participant.empty() && scan.name.starts_with(scan.participant + '/') &&
                             scan.name.ends_with("/anat/" + file);
  return shown(in_bids_place ? file : scan.name);
}

std::string report_link(const std::string& report, const std::string& label) {
  if (report.empty()) return label;
  std::string address = "./";
  for (const unsigned char c : report) {
    const bool plain =
        c < 128 && (std::isalnum(c) != 0 || std::string_view("/-_.").find(c) != std::string_view::npos);
    address += plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return fmt::format(R"(<a href="{}">{}</a>)", address, label);
}

/// The gravest thing to say of a scan.
std::string standing_of(const io::CohortScan& scan, const std::vector<std::string>& outliers) {
  if (scan.status != ScanStatus::done) return status_name(scan.status);
  if (scan.verdict && scan.verdict != Verdict::pass) return verdict_name(*scan.verdict);
  return !outliers.empty() ? "outlier" : !scan.warnings.empty() ? "warning" : scan.verdict ? "pass" : "";
}

struct Entry {
  const io::CohortScan* scan;
  /// In `standings`.
  std::size_t standing;
  std::vector<std::string> reasons;
};

std::vector<Entry> worst_first(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  std::vector<Entry> entries;
  for (const io::CohortScan& scan : cohort.scans) {
    std::vector<std::string> reasons = outlier_notes(measures, entries.size());
    const std::size_t standing = std::ranges::find(standings, standing_of(scan, reasons)) - standings.begin();
    reasons.insert(reasons.begin(), scan.reasons.begin(), scan.reasons.end());
    for (const std::string& warning : scan.warnings) {
      if (std::ranges::count(scan.reasons, warning) == 0) reasons.push_back(warning);
    }
    if (scan.status != ScanStatus::done) reasons.push_back(scan.error.empty() ? "Not run yet." : scan.error);
    entries.push_back({&scan, standing, std::move(reasons)});
  }
  std::ranges::stable_sort(entries, {}, &Entry::standing);
  return entries;
}

std::string joined_html(const std::vector<std::string>& texts, const char* between) {
  std::string html;
  for (const std::string& text : texts) html += (html.empty() ? "" : between) + shown(text);
  return html;
}

/// A long one is folded away.
std::string listing(const std::vector<std::vector<std::string>>& rows, std::size_t left_out,
                    const std::string& where) {
  constexpr std::size_t rows_in_view = 8;
  const auto middle = rows.begin() + std::min(rows.size(), rows_in_view);
  std::string html = html_table({}, {rows.begin(), middle}, "lll");
  if (middle != rows.end())
    html += fmt::format("<details><summary>{} more</summary>{}</details>", rows.end() - middle,
                        html_table({}, {middle, rows.end()}, "lll"));
  return left_out == 0 ? html : html + html_caption(fmt::format("And {} more: see {}.", left_out, where));
}

std::string attention_section(const std::vector<Entry>& entries) {
  std::vector<std::vector<std::string>> rows;
  std::size_t pending = 0;
  std::size_t left_out = 0;
  for (const Entry& entry : entries) {
    if (entry.standing >= first_good_standing) break;
    if (rows.size() == most_rows_shown ||
        (entry.scan->status == ScanStatus::pending && ++pending > most_pending_shown)) {
      ++left_out;
    } else {
      rows.push_back({html_tag(standings.at(entry.standing)),
                      report_link(entry.scan->report, scan_label(*entry.scan)),
                      joined_html(entry.reasons, "<br>")});
    }
  }
  if (rows.empty()) return R"(<section class="warnings none"><h2>No scan stands out</h2></section>)";
  return html_section(
      "Look at these first",
      R"(<div class="attention">)" + listing(rows, left_out, "the contact sheet and volumes.tsv") + "</div>");
}

std::string passed_over_section(const std::vector<io::PassedOver>& list) {
  if (list.empty()) return "";
  std::vector<std::vector<std::string>> rows;
  for (const auto& [source, reason] : std::span(list).first(std::min(list.size(), most_rows_shown)))
    rows.push_back({shown(source), shown(reason)});
  return html_section("Passed over", listing(rows, list.size() - rows.size(), "passed_over.tsv"));
}

std::string warnings_section(const std::vector<std::string>& warnings) {
  if (warnings.size() <= most_warnings_shown) return warnings.empty() ? "" : html_warnings(warnings);
  std::vector<std::vector<std::string>> rows;
  for (const std::string& warning : std::span(warnings).first(std::min(warnings.size(), most_rows_shown)))
    rows.push_back({shown(warning)});
  return fmt::format(R"(<section class="warnings"><h2>{} warnings</h2>{}</section>)", warnings.size(),
                     listing(rows, warnings.size() - rows.size(), "the batch's messages"));
}

std::string card(const Entry& entry, const std::vector<std::string>& classes) {
  const io::CohortScan& scan = *entry.scan;
  std::string figures;
  for (std::size_t k = 0; scan.status == ScanStatus::done && k < classes.size(); ++k)
    figures +=
        fmt::format("{} {:.0f}{}", classes[k], scan.volumes_ml[k], k + 1 < classes.size() ? " · " : " ml");
  if (scan.age_years) figures += fmt::format("{}age {:.3g}", figures.empty() ? "" : " · ", *scan.age_years);
  if (scan.corrected_voxels.value_or(0) > 0) figures += " · corrected";
  const std::string picture = fmt::format(
      R"(<svg viewBox="0 0 {0} {1}" role="img" aria-label="three slices">{2}</svg>)", thumbnail_width,
      thumbnail_height,
      scan.picture.empty() ? R"(<text x="50%" y="55%" fill="#999" text-anchor="middle">no picture</text>)"
                           : embedded_jpeg(scan.picture));
  const std::string standing = standings.at(entry.standing);
  return fmt::format(R"(<figure title="{}">{} {}<small>{}</small></figure>)"
                     "\n",
                     joined_html(entry.reasons, "&#10;"),
                     report_link(scan.report, picture + scan_label(scan)),
                     standing.empty() ? "" : html_tag(standing), figures);
}

std::string page_links(std::size_t current, std::size_t pages) {
  if (pages < 2) return "";
  std::string html = "<nav>Page";
  for (std::size_t page = 0; page < pages; ++page) {
    html += page == current ? fmt::format(" <strong>{}</strong>", page + 1)
                            : fmt::format(R"( <a href="./{}">{}</a>)", io::cohort_page_name(page), page + 1);
  }
  return html + "</nav>";
}

std::string contact_sheet(const io::CohortSummary& cohort, std::span<const Entry> entries,
                          const std::string& links) {
  const std::vector<std::string> classes = cohort_class_names(cohort.classes);
  std::string html =
      R"(<p class="caption legend">Axial, coronal and sagittal. Point at a scan for its reasons.)";
  for (std::size_t k = 0; k < classes.size(); ++k) html += html_swatch(class_colour(k), classes[k]);
  if (std::ranges::any_of(entries, [](const Entry& entry) { return entry.scan->lesions_ml.has_value(); }))
    html += html_swatch(colour_text(lesion_rgb), "lesions");
  html += "</p>" + links + R"(<div class="sheet">)";
  for (const Entry& entry : entries) html += card(entry, classes);
  return html_section("Every scan, the worst first", html + "</div>" + links);
}

/// A row for each participant whose visits were fitted jointly.
std::string joint_section(const io::CohortSummary& cohort) {
  std::vector<std::vector<std::string>> rows;
  for (const io::CohortScan& scan : cohort.scans) {
    if (!scan.joint || scan.joint->first != scan.name) continue;
    rows.push_back({report_link(scan.joint->report, escape(scan.participant)),
                    verdict_name(scan.joint->verdict), joined_html(scan.joint->reasons, "<br>")});
  }
  if (rows.empty()) return {};
  return html_section("Change between visits",
                      html_table({"Participant", "Verdict", "Reasons"}, rows, "lll"));
}

std::string tally_text(const io::CohortSummary& cohort) {
  const auto count = [&](auto value, auto member) { return std::ranges::count(cohort.scans, value, member); };
  std::string text =
      fmt::format("{} done · {} failed · {} pending", count(ScanStatus::done, &io::CohortScan::status),
                  count(ScanStatus::failed, &io::CohortScan::status),
                  count(ScanStatus::pending, &io::CohortScan::status));
  const char* lead = ". Verdicts: ";
  for (const Verdict verdict : {Verdict::pass, Verdict::check, Verdict::fail}) {
    if (const auto scans = count(verdict, &io::CohortScan::verdict))
      text += fmt::format("{}{} {}", std::exchange(lead, " · "), scans, verdict_name(verdict));
  }
  return text;
}

}  // namespace

std::vector<std::string> cohort_pages(const io::CohortSummary& cohort, const std::vector<Measure>& measures) {
  const std::vector<Entry> entries = worst_first(cohort, measures);
  const std::string title =
      fmt::format("Cohort of {} scan{}", entries.size(), entries.size() == 1 ? "" : "s");
  std::vector<std::string> pages(
      std::max<std::size_t>(1, (entries.size() + scans_on_a_page - 1) / scans_on_a_page));
  for (std::size_t page = 0; page < pages.size(); ++page) {
    const auto rest = std::span(entries).subspan(page * scans_on_a_page);
    std::string body = contact_sheet(cohort, rest.first(std::min(rest.size(), scans_on_a_page)),
                                     page_links(page, pages.size()));
    if (page == 0) {
      std::vector<std::string> warnings = cohort.warnings;
      std::ranges::move(io::withheld_changes(cohort), std::back_inserter(warnings));
      body.insert(0,
                  warnings_section(warnings) + attention_section(entries) + cohort_charts(cohort, measures));
      body += joint_section(cohort) + passed_over_section(cohort.passed_over);
    }
    pages[page] = html_page(title, tally_text(cohort), body, cohort_css);
  }
  return pages;
}

}  // namespace mixel::report
