#include "study/stored_statistics.hpp"

#include <cmath>

#include "study/text.hpp"
#include "support/cortex_figures.hpp"
#include "support/json_file.hpp"
#include "support/words.hpp"

namespace mixel::study {
namespace {

/// The figures keep their order, which is that of the table's columns.
using Statistics = nlohmann::ordered_json;

StoredStatistics::Figures figures_in(const Statistics& json, const char* key) {
  StoredStatistics::Figures figures;
  if (!json.contains(key)) return figures;
  for (const auto& [name, value] : json.at(key).items())
    figures.emplace_back(name, value.is_null() ? NAN : value.get<double>());
  return figures;
}

void parse_cortex(const Statistics& json, StoredStatistics& stored) {
  stored.parcels_ml = figures_in(json, "parcels_ml");
  std::erase_if(stored.parcels_ml,
                [&](const auto& parcel) { return json.at("structures_ml").contains(parcel.first); });
  stored.lobes_ml = figures_in(json, "lobes_ml");
  stored.thickness_mm = figures_in(json, "thickness_mm");
  if (!json.contains("thickness_mm") || !stored.thickness_mm.empty()) return;
  // A study whose every thickness is withheld still gets the columns, so that scripts find them.
  for (const char* name : support::whole_cortex_names) stored.thickness_mm.emplace_back(name, NAN);
  for (const auto* parts : {&stored.lobes_ml, &stored.parcels_ml}) {
    for (const auto& [name, ml] : *parts) stored.thickness_mm.emplace_back(name, NAN);
  }
}

StoredStatistics parse_statistics(const Statistics& json) {
  const Statistics& options = json.at("options");
  const auto option = [&](const char* key) {
    return options.contains(key) && options[key].is_string() ? options[key].get<std::string>() : "";
  };
  StoredStatistics stored{.named_contrast = option("contrast")};
  io::CohortScan::Basis& basis = stored.basis;
  basis.contrasts = json.value("contrasts", basis.contrasts);
  basis.spacing_mm = json.value(Statistics::json_pointer("/grid/spacing_mm"), basis.spacing_mm);
  // Any other value is a file's name.
  basis.mask = support::is_among(option("mask"), {"", "auto", "nonzero"}) ? option("mask") : "given";
  basis.lesions_given = !support::is_among(option("lesions"), {"", "auto", "none"});
  for (const Statistics& notice : json.value("notices", Statistics::array()))
    stored.contrast_agent |= notice.at("code") == "contrast_agent";
  if (json.contains("corrections") && !json.at("corrections").is_null())
    stored.corrected_voxels = json.at("corrections").at("voxels").get<std::size_t>();
  parse_cortex(json, stored);
  return stored;
}

}  // namespace

StoredStatistics read_statistics(const Path& file) {
  try {
    return parse_statistics(support::read_json_file<Statistics>(file, small_file_limit_mib));
  } catch (const InputError&) {
    return {};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace mixel::study
