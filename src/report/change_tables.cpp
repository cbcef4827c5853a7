#include "report/change_tables.hpp"

#include <fmt/core.h>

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

Json lesion_changes_json(const LesionChanges& lesions) {
  Json json{{"contrast", support::contrast_name(lesions.contrast)}};
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    std::vector<Lesion> parts;
    for (const ChangedLesion& part : lesions.parts) {
      if (part.kind == kind) parts.push_back(part.tissue);
    }
    json[kind_name(kind)] = {{"count", parts.size()},
                             {"volume_ml", rounded_figure(total_of(lesions, kind).volume_ml)},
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
  for (const VolumeChange& part : visit.volumes) {
    json["volume_ml"][part.name] = rounded_figure(part.volume_ml);
    json["change_percent"][part.name] = rounded_figure(part.change_percent);
    json["uncertainty_percent"][part.name] = rounded_figure(part.uncertainty_percent);
    json["change_percent_per_year"][part.name] = rounded_figure(per_year(part.change_percent, visit));
    json["uncertainty_percent_per_year"][part.name] =
        rounded_figure(std::abs(per_year(part.uncertainty_percent, visit)));
  }
  json["lesions_ml"] = rounded_figure(result.lesions ? result.lesions->volume_ml : NAN);
  json["lesion_change"] = visit.lesions ? lesion_changes_json(*visit.lesions) : Json();
  return json;
}

}  // namespace

double per_year(double percent, const Visit& visit) {
  return visit.years.value_or(0) != 0 ? percent / *visit.years : NAN;
}

KindTotal total_of(const LesionChanges& lesions, ChangedLesion::Kind kind) {
  KindTotal total;
  for (const ChangedLesion& part : lesions.parts) {
    if (part.kind == kind) total = {total.count + 1, total.volume_ml + part.tissue.volume_ml};
  }
  return total;
}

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
  const auto figure = [](const Json& value) { return value.is_null() ? NAN : value.get<double>(); };
  Visit visit{.from_midway = stored.at("from_midway").get<Orientation>()};
  if (!stored.at("years").is_null()) visit.years = stored.at("years").get<double>();
  if (!stored.at("drift_percent").is_null()) visit.drift_percent = stored.at("drift_percent").get<double>();
  for (const auto& [name, ml] : stored.at("volume_ml").items()) {
    visit.volumes.push_back({name, figure(ml), figure(stored.at("change_percent").at(name)),
                             figure(stored.at("uncertainty_percent").at(name))});
  }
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
  std::string table =
      "visit\tyears\tname\tvolume_ml\tchange_percent\tuncertainty_percent\tchange_percent_per_year\t"
      "uncertainty_percent_per_year\n";
  for (std::size_t number = 1; const Visit& visit : change.visits) {
    for (const VolumeChange& part : visit.volumes) {
      table += fmt::format("{}\t{}\t{}", number, figure_cell(visit.years.value_or(NAN)), tsv_text(part.name));
      for (const double value :
           {part.volume_ml, part.change_percent, part.uncertainty_percent,
            per_year(part.change_percent, visit), std::abs(per_year(part.uncertainty_percent, visit))})
        table += '\t' + figure_cell(value);
      table += '\n';
    }
    ++number;
  }
  return table;
}

std::string lesion_kinds_table(const LesionChanges& lesions) {
  std::string table = "index\tname\tcolor\tcount\tvolume_ml\n";
  for (const ChangedLesion::Kind kind : lesion_change_kinds) {
    const KindTotal total = total_of(lesions, kind);
    table += fmt::format("{}\t{}\t{}\t{}\t{}\n", static_cast<int>(kind), kind_name(kind),
                         colour_text(kind_rgb(kind)), total.count, figure_cell(total.volume_ml));
  }
  return table;
}

}  // namespace mixel::report
