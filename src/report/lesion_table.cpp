#include "report/lesion_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "report/html.hpp"

namespace mixel::report {
namespace {

constexpr std::array all_sites{LesionSite::periventricular, LesionSite::juxtacortical,
                               LesionSite::infratentorial, LesionSite::deep};

std::string place_cells(const std::optional<std::array<double, 3>>& mm) {
  return mm ? fmt::format("{:.1f}\t{:.1f}\t{:.1f}", (*mm)[0], (*mm)[1], (*mm)[2]) : "n/a\tn/a\tn/a";
}

}  // namespace

std::string lesion_table(const std::vector<Lesion>& lesions) {
  std::string table = "lesion\tvolume_ml\tx\ty\tz\tmni_x\tmni_y\tmni_z\tlocation\n";
  for (std::size_t k = 0; k < lesions.size(); ++k) {
    const Lesion& lesion = lesions[k];
    table += fmt::format("{}\t{:.4f}\t{}\t{}\t{}\n", k + 1, lesion.volume_ml, place_cells(lesion.centre_mm),
                         place_cells(lesion.standard_mm), lesion.site ? site_name(*lesion.site) : "n/a");
  }
  return table;
}

Json lesions_json(const std::vector<Lesion>& lesions) {
  // A speckled mask of the user's must not swell the statistics beyond what a batch reads.
  constexpr std::size_t most = 1000;
  Json list = Json::array();
  for (const Lesion& lesion : std::span(lesions).first(std::min(lesions.size(), most))) {
    list.push_back({{"volume_ml", lesion.volume_ml},
                    {"centre_mm", lesion.centre_mm},
                    {"mni_mm", lesion.standard_mm ? Json(*lesion.standard_mm) : Json()},
                    {"location", lesion.site ? Json(site_name(*lesion.site)) : Json()}});
  }
  return list;
}

std::vector<Lesion> lesions_from(const Json& list) {
  using Place = std::array<double, 3>;
  std::vector<Lesion> lesions;
  for (const Json& stored : list) {
    Lesion& lesion =
        lesions.emplace_back(Lesion{stored.at("volume_ml"), stored.at("centre_mm").get<Place>()});
    if (!stored.at("mni_mm").is_null()) lesion.standard_mm = stored.at("mni_mm").get<Place>();
    for (const LesionSite site : all_sites) {
      if (stored.at("location") == site_name(site)) lesion.site = site;
    }
  }
  return lesions;
}

std::string html_lesion_sites(const std::vector<Lesion>& lesions) {
  if (lesions.empty() || !lesions[0].site) return {};
  std::vector<std::vector<std::string>> rows;
  for (const LesionSite site : all_sites) {
    double ml = 0;
    for (const Lesion& lesion : lesions) ml += lesion.site == site ? lesion.volume_ml : 0;
    rows.push_back({site_name(site), std::to_string(std::ranges::count(lesions, site, &Lesion::site)),
                    fmt::format("{:.2f}", ml)});
  }
  return html_table({"Location", "Lesions", "ml"}, rows, "lrr");
}

}  // namespace mixel::report
