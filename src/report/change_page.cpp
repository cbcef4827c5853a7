#include "report/change_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include "report/change_tables.hpp"
#include "report/chart.hpp"
#include "report/colours.hpp"
#include "report/html.hpp"
#include "support/text.hpp"

namespace mixel::report {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

/// Visit::volumes begins with these.
constexpr std::size_t sum_count = 4;

constexpr std::string_view change_css = R"(
h3{margin:12px 0 4px;font-size:14px}
.strip{display:flex;gap:2px;background:#000}
.strip svg{min-width:0}
.lesions{display:grid;grid-template-columns:repeat(auto-fill,minmax(270px,1fr));gap:12px}
figure{margin:0}
figcaption{font-size:13px}
.curves{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(340px,100%),1fr));gap:0 16px}
.fail{border-color:#d55e00;background:#fdebe0}
.within{color:#566270}
)";

std::string visit_title(const Change& change, std::size_t v) {
  const std::optional<double> years = change.visits[v].years;
  if (v == 0 || !years) return visit_name(v);
  return std::abs(*years) < 1 ? fmt::format("{}, after {:.0f} days", visit_name(v), days_in_a_year * *years)
                              : fmt::format("{}, after {:.1f} years", visit_name(v), *years);
}

std::string list_of(const Change& change, Notice::Level level) {
  std::string items;
  for (const Notice& notice : change.notices) {
    if (notice.level == level) items += "<li>" + escape(notice.message) + "</li>";
  }
  return items.empty() ? "" : "<ul>" + items + "</ul>";
}

std::string verdict_box(const Change& change) {
  return fmt::format(R"(<section class="warnings {}"><h2>Verdict: {}. {}</h2>{}</section>)",
                     change.verdict == Verdict::pass ? "none" : verdict_name(change.verdict),
                     verdict_name(change.verdict), verdict_advice(change.verdict),
                     list_of(change, Notice::Level::warning));
}

/// The `parts` at these places, from the first visit to the last.
template <class Part>
std::string parts_table(const Change& change, std::vector<Part> Visit::*parts,
                        const std::vector<std::size_t>& places, const std::string& unit) {
  const Visit& visit = change.visits.back();
  const bool has_rate = !std::isnan(visit.per_year(1));
  TableRows rows;
  for (const std::size_t k : places) {
    const Part& part = (visit.*parts)[k];
    if (std::isnan(part.change_percent)) continue;
    const auto cell = [&](double percent, double uncertainty) {
      return fmt::format(
          fmt::runtime(part.exceeds_uncertainty() ? "<b>{:+.2f}</b> ± {:.2f}"
                                                  : R"(<span class="within">{:+.2f} ± {:.2f}</span>)"),
          percent, std::abs(uncertainty));
    };
    rows.push_back({escape(part.name), fmt::format("{:.2f}", size_of((change.visits[0].*parts)[k])),
                    fmt::format("{:.2f}", size_of(part)),
                    cell(part.change_percent, part.uncertainty_percent)});
    if (has_rate)
      rows.back().push_back(
          cell(visit.per_year(part.change_percent), visit.per_year(part.uncertainty_percent)));
  }
  std::vector<std::string> headings{"Part", "First, " + unit, "Then, " + unit, "Change, %"};
  if (has_rate) headings.emplace_back("% a year");
  return rows.empty() ? "" : html_table(headings, rows, "lrrrr");
}

/// The table of either the lobes and the parcels, or all other volumes.
std::string all_volumes_table(const Change& change, bool of_cortex) {
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < change.visits[0].volumes.size(); ++k) {
    if (change.visits[0].volumes[k].divides_cortex == of_cortex) places.push_back(k);
  }
  return parts_table(change, &Visit::volumes, places, "ml");
}

std::string cortex_change_sections(const Change& change) {
  std::string html;
  if (!change.visits[0].thickness.empty()) {
    std::vector<std::size_t> all(change.visits[0].thickness.size());
    std::iota(all.begin(), all.end(), 0);
    std::string reasons;
    for (const Notice& notice : change.notices) {
      if (notice.code == "thickness_not_compared") reasons += "<p>" + escape(notice.message) + "</p>";
    }
    html += html_section("Cortical thickness, from the first visit to the last",
                         reasons + parts_table(change, &Visit::thickness, all, "mm"));
  }
  if (const std::string table = all_volumes_table(change, true); !table.empty())
    html += html_section("Lobes and regions, from the first visit to the last", table);
  return html.empty() ? html : R"(<div class="columns">)" + html + "</div>";
}

std::string headline_section(const Change& change) {
  constexpr std::size_t most_structures = 8;
  const Visit& last = change.visits.back();
  std::vector<std::size_t> parts{0, 1, 2, 3};
  for (std::size_t k = sum_count; k < last.volumes.size(); ++k) {
    if (!last.volumes[k].divides_cortex && last.volumes[k].exceeds_uncertainty()) parts.push_back(k);
  }
  std::ranges::sort(std::span(parts).subspan(sum_count), std::greater(), [&](std::size_t k) {
    return std::abs(last.volumes[k].change_percent) / last.volumes[k].uncertainty_percent;
  });
  const std::size_t changed = parts.size() - sum_count;
  parts.resize(sum_count + std::min(changed, most_structures));
  const std::string structures =
      changed == 0 ? "No single structure changed beyond its uncertainty."
                   : fmt::format("{} changed beyond {} uncertainty{}.",
                                 support::count_of(changed, "structure"), changed == 1 ? "its" : "their",
                                 changed > most_structures ? ", and the clearest are shown" : "");
  return html_section(
      "Volumes, from the first visit to the last",
      parts_table(change, &Visit::volumes, parts, "ml") +
          html_caption(structures +
                       " A bold change lies outside its 95% interval, which about one figure in "
                       "twenty does by chance. A healthy adult's brain loses 0.2 to 0.6% a year."));
}

std::string lesion_counts_section(const Change& change) {
  TableRows rows;
  bool on_t1 = false;
  for (std::size_t v = 1; v < change.visits.size(); ++v) {
    const std::optional<LesionChanges>& lesions = change.visits[v].lesions;
    rows.push_back({escape(visit_title(change, v))});
    on_t1 |= lesions && lesions->contrast == Contrast::t1;
    for (const ChangedLesion::Kind kind : lesion_change_kinds) {
      const LesionChanges::Total total = lesions ? lesions->total_of(kind) : LesionChanges::Total();
      rows.back().push_back(!lesions ? "not compared"
                            : total.count == 0
                                ? "0"
                                : fmt::format("<b>{}</b> ({:.2f} ml)", total.count, total.volume_ml));
    }
  }
  std::string legend;
  for (const ChangedLesion::Kind kind : lesion_change_kinds)
    legend += html_swatch(colour_text(kind_rgb(kind)), kind_name(kind)) + " &ensp;";
  return html_section("Lesions, since the visit before",
                      html_table({"", "New", "Enlarged", "Shrunk", "Gone"}, rows, "lrrrr") +
                          R"(<p class="caption">)" + legend + "</p>" +
                          html_caption(on_t1 ? "T1 images were subtracted, in which many lesions do not "
                                               "show. A FLAIR at each visit finds more."
                                             : "Confirm each one in its picture below."));
}

std::string lesion_pictures_section(const Change& change, const MidwayImages& images) {
  // All new lesions are shown, and the largest of each other kind.
  constexpr std::size_t most_of_a_kind = 6;
  std::string html;
  for (std::size_t v = 1; v < change.visits.size(); ++v) {
    if (!change.visits[v].lesions || change.visits[v].lesions->parts.empty()) continue;
    html += fmt::format(R"(<h3>{}</h3><div class="lesions">)", escape(visit_title(change, v)));
    std::array<std::size_t, 1 + lesion_change_kinds.size()> shown{};
    for (const ChangedLesion& lesion : change.visits[v].lesions->parts) {
      if (lesion.kind == ChangedLesion::Kind::appeared ||
          shown.at(static_cast<std::size_t>(lesion.kind))++ < most_of_a_kind)
        html += lesion_figure(images, change, v, lesion);
    }
    html += "</div>";
  }
  if (html.empty()) return {};
  return html_section("Each new lesion, and the largest other changes",
                      html + html_caption("Each pair has the visit before on the left. The patient's left is "
                                          "on the left of each slice."));
}

template <class Part>
std::string curve_of(const Change& change, std::vector<Part> Visit::*parts, std::size_t k,
                     const std::string& name) {
  const bool has_time = change.visits.back().years.value_or(0) != 0;
  std::vector<Point> middle;
  std::vector<Point> band;
  Axis x{has_time ? "years" : "visit", has_time ? 0.0 : 1.0, 0, false, has_time ? 0.0 : 1.0};
  Axis y{"change, %", 0, 0};
  for (double number = 0; const Visit& visit : change.visits) {
    const Part& part = (visit.*parts)[k];
    ++number;
    if (std::isnan(part.change_percent)) continue;
    const Point point{has_time ? visit.years.value_or(0) : number, part.change_percent};
    band.insert(band.begin() + std::ssize(middle), {{point.x, point.y + part.uncertainty_percent},
                                                    {point.x, point.y - part.uncertainty_percent}});
    middle.push_back(point);
  }
  if (middle.size() < 2) return {};
  for (const Point& point : band) {
    std::tie(x.low, x.high) = std::minmax({x.low, x.high, point.x});
    std::tie(y.low, y.high) = std::minmax({y.low, y.high, 1.1 * point.y});
  }
  // The axis spans at least a point, so that noise does not look like a trend.
  Chart chart(x, {y.title, std::min(y.low, -0.5), std::max(y.high, 0.5)}, 400, 190);
  chart.polygon(band, "#d7e9f5");
  chart.line({{x.low, 0}, {x.high, 0}}, "#8a95a1", true);
  chart.line(middle, series_colour(0));
  for (const Point& point : middle) chart.dot(point, series_colour(0));
  return fmt::format("<div><h3>{}</h3>{}</div>", escape(name), chart.svg("The change of " + name));
}

std::string curves_section(const Change& change) {
  std::string html;
  const std::vector<VolumeChange>& parts = change.visits[0].volumes;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const bool is_shown =
        k < sum_count || parts[k].name.ends_with("Thalamus") || parts[k].name.ends_with("Hippocampus");
    if (is_shown) html += curve_of(change, &Visit::volumes, k, parts[k].name);
  }
  if (!change.visits[0].thickness.empty()) html += curve_of(change, &Visit::thickness, 0, "mean thickness");
  return html_section("Over time",
                      R"(<div class="curves">)" + html + "</div>" +
                          html_caption("The band is the 95% interval of the change since the first visit."));
}

std::string method_section(const Change& change) {
  const Visit& last = change.visits.back();
  std::string text =
      "The visits were aligned to a space midway between them and segmented jointly. Each change of volume "
      "is from "
      "a non-linear registration of the visits to their mean, and changed lesions are from the difference of "
      "the registered images.";
  if (std::ranges::any_of(last.volumes, &VolumeChange::divides_cortex))
    text +=
        " The cortex's volume is shared out among its lobes and regions as each visit's segmentation has it.";
  if (!last.thickness.empty()) text += " Thickness was measured in each visit's segmentation.";
  if (last.drift_percent)
    text += fmt::format(
        " The skull's volume differs by {:+.2f}% from the first scan to the last, which was put down to the "
        "scanner and removed.",
        *last.drift_percent);
  return html_section("Method", "<p>" + escape(text) + "</p>" + list_of(change, Notice::Level::note));
}

}  // namespace

std::string change_page(const std::string& title, const Change& change, const MidwayImages& images) {
  std::vector<std::string> titles;
  titles.reserve(change.visits.size());
  for (std::size_t v = 0; v < change.visits.size(); ++v) titles.push_back(visit_title(change, v));
  const std::string body =
      verdict_box(change) + R"(<div class="columns">)" + headline_section(change) +
      lesion_counts_section(change) + "</div>" + lesion_pictures_section(change, images) +
      curves_section(change) +
      html_section("The visits side by side",
                   visits_side_by_side(images, titles) +
                       html_caption("The patient's left is on the left. Lesions that changed are tinted.")) +
      R"(<div class="columns">)" +
      html_section("All structures, from the first visit to the last", all_volumes_table(change, false)) +
      method_section(change) + "</div>" + cortex_change_sections(change);
  return html_page(
      title,
      fmt::format("Change over {} visits. This is an automatic measurement for research, and no diagnosis.",
                  change.visits.size()),
      body, change_css);
}

}  // namespace mixel::report
