#include "report/change_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "mixel/version.hpp"
#include "report/cohort_table.hpp"
#include "report/colours.hpp"
#include "report/lesion_table.hpp"
#include "support/contrast_name.hpp"

namespace mixel::report {
namespace {

/// To four decimals, and never -0. NaN becomes JSON's null.
double rounded_figure(double value) { return std::round(value * 1e4) / 1e4 + 0.0; }

std::string figure_cell(double value) {
  return std::isfinite(value) ? fmt::format("{:.4f}", rounded_figure(value)) : "n/a";
}

/// The names of a part's figures, in the JSON file and in the table.
using FigureKeys = std::array<const char*, 5>;
constexpr FigureKeys volume_keys{"volume_ml", "change_percent", "uncertainty_percent",
                                 "change_percent_per_year", "uncertainty_percent_per_year"};
constexpr FigureKeys thickness_keys{"thickness_mm", "thickness_change_percent",
                                    "thickness_uncertainty_percent", "thickness_change_percent_per_year",
                                    "thickness_uncertainty_percent_per_year"};

template <class Part>
std::array<double, 5> figures_of(const Part& part, const Visit& visit) {
  return {size_of(part), part.change_percent, part.uncertainty_percent, visit.per_year(part.change_percent),
          std::abs(visit.per_year(part.uncertainty_percent))};
}

template <class Part>
void add_figures(Json& json, const Visit& visit, const std::vector<Part>& parts, const FigureKeys& keys) {
  for (const Part& part : parts) {
    const std::array figures = figures_of(part, visit);
    for (std::size_t k = 0; k < keys.size(); ++k) json[keys[k]][part.name] = rounded_figure(figures[k]);
  }
}

template <class Part>
std::vector<Part> parts_from(const Json& stored, const FigureKeys& keys) {
  std::vector<Part> parts;
  for (const auto& item : stored.at(keys[0]).items()) {
    const auto figure = [&](std::size_t k) {
      const Json& value = stored.at(keys.at(k)).at(item.key());
      return value.is_null() ? NAN : value.get<double>();
    };
    parts.push_back({item.key(), figure(0), figure(1), figure(2)});
  }
  return parts;
}

/// Each comes after a tab. They are n/a if no part has that name.
template <class Part>
std::string cells_named(const std::string& name, const Visit& visit, const std::vector<Part>& parts) {
  const auto found = std::ranges::find(parts, name, &Part::name);
  std::string cells;
  for (const double value : figures_of(found != parts.end() ? *found : Part{name, NAN, NAN, NAN}, visit))
    cells += '\t' + figure_cell(value);
  return cells;
}

Json lesion_changes_json(const LesionChanges& lesions) {
  Json json{{"contrast", support::contrast_name(lesions.contrast)}};
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    std::vector<Lesion> parts;
    for (const ChangedLesion& part : lesions.parts) {
      if (part.kind == kind) parts.push_back(part.tissue);
    }
    json[kind_name(kind)] = {{"count", parts.size()},
                             {"volume_ml", rounded_figure(lesions.total_of(kind).volume_ml)},
                             {"parts", lesions_json(parts)}};
  }
  return json;
}

Json visit_json(const Visit& visit) {
  const Result& result = visit.result;
  Json json{{"years", rounded_figure(visit.years.value_or(NAN))},
            {"verdict", verdict_name(result.quality.value().verdict)},
            {"from_midway", visit.from_midway},
            {"drift_percent", rounded_figure(visit.drift_percent.value_or(NAN))}};
  add_figures(json, visit, visit.volumes, volume_keys);
  add_figures(json, visit, visit.thickness, thickness_keys);
  json["lesions_ml"] = rounded_figure(result.lesions ? result.lesions->volume_ml : NAN);
  json["lesion_change"] = visit.lesions ? lesion_changes_json(*visit.lesions) : Json();
  return json;
}

}  // namespace

Json change_json(const Change& change, const std::vector<std::string>& prefixes) {
  const Result& first = change.visits.at(0).result;
  Json json{{"format", change_format},
            {"version", version()},
            {"verdict", verdict_name(change.verdict)},
            {"reasons", Json::array()},
            {"notes", Json::array()},
            {"compared_on", change.contrast ? support::contrast_name(*change.contrast) : "network"},
            {"icv_ml", rounded_figure(first.anatomy.value().intracranial_ml.value_or(NAN))},
            {"device", device_json(first.device)},
            {"solve_ms", rounded_figure(first.profile.solve_ms)}};
  for (const Notice& notice : change.notices)
    json[notice.level == Notice::Level::warning ? "reasons" : "notes"].push_back(
        {{"code", notice.code}, {"message", notice.message}});
  for (std::size_t v = 0; v < change.visits.size(); ++v) {
    Json visit{{"visit", v + 1}, {"prefix", prefixes.empty() ? Json() : Json(prefixes[v])}};
    visit.update(visit_json(change.visits[v]));
    json["visits"].push_back(std::move(visit));
  }
  return json;
}

Visit visit_from(const Json& stored) {
  Visit visit{.from_midway = stored.at("from_midway").get<Orientation>()};
  if (!stored.at("years").is_null()) visit.years = stored.at("years").get<double>();
  if (!stored.at("drift_percent").is_null()) visit.drift_percent = stored.at("drift_percent").get<double>();
  visit.volumes = parts_from<VolumeChange>(stored, volume_keys);
  if (stored.contains(thickness_keys[0]))
    visit.thickness = parts_from<ThicknessChange>(stored, thickness_keys);
  if (stored.at("lesion_change").is_null()) return visit;
  LesionChanges& lesions = visit.lesions.emplace();
  for (std::size_t k = 0; k < support::contrast_names.size(); ++k) {
    if (stored.at("lesion_change").at("contrast") == support::contrast_names[k])
      lesions.contrast = static_cast<Contrast>(k);
  }
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    for (const Lesion& part : lesions_from(stored.at("lesion_change").at(kind_name(kind)).at("parts")))
      lesions.parts.push_back({kind, part});
  }
  return visit;
}

std::string change_table(const Change& change) {
  const bool has_thickness = !change.visits.at(0).thickness.empty();
  std::string table = fmt::format("visit\tyears\tname\t{}", fmt::join(volume_keys, "\t"));
  table += has_thickness ? fmt::format("\t{}\n", fmt::join(thickness_keys, "\t")) : "\n";
  for (std::size_t number = 1; const Visit& visit : change.visits) {
    const auto add_row = [&](const std::string& name) {
      table += fmt::format("{}\t{}\t{}{}{}\n", number, figure_cell(visit.years.value_or(NAN)), tsv_text(name),
                           cells_named(name, visit, visit.volumes),
                           has_thickness ? cells_named(name, visit, visit.thickness) : "");
    };
    for (const VolumeChange& part : visit.volumes) add_row(part.name);
    for (const ThicknessChange& part : visit.thickness) {
      if (std::ranges::count(visit.volumes, part.name, &VolumeChange::name) == 0) add_row(part.name);
    }
    ++number;
  }
  return table;
}

std::string lesion_kinds_table(const LesionChanges& lesions) {
  std::string table = "index\tname\tcolor\tcount\tvolume_ml\n";
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    const LesionChanges::Total total = lesions.total_of(kind);
    table += fmt::format("{}\t{}\t{}\t{}\t{}\n", static_cast<int>(kind), kind_name(kind),
                         colour_text(kind_rgb(kind)), total.count, figure_cell(total.volume_ml));
  }
  return table;
}

}  // namespace mixel::report
