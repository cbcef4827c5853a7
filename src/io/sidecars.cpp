#include "mixel/io/bids.hpp"

#include <algorithm>

#include "io/series_name.hpp"
#include "mixel/io/read.hpp"
#include "support/checksum.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

using Path = std::filesystem::path;

/// dcm2niix writes a few KiB. Converters that keep every slice's tags write a few MiB.
constexpr std::size_t sidecar_limit_mib = 16;
/// BIDS allows an anatomical image fewer. Each one doubles the names to look for.
constexpr std::size_t most_entities = 10;

/// The names that BIDS lets an image inherit from, shortest first: its suffix after any of its entities.
/// Trying them is quicker than listing a data set's top folder, which may have thousands of entries.
std::vector<std::string> inherited_names(const BidsName& image) {
  std::vector<std::string> names{""};
  for (const std::string& entity : image.entities) {
    for (std::size_t i = 0, count = names.size(); i < count; ++i) names.push_back(names[i] + entity + '_');
  }
  for (std::string& name : names) name += image.suffix + ".json";
  std::ranges::stable_sort(names, {}, &std::string::size);
  return names;
}

/// From the most general to the image's own. They need not exist.
std::vector<Path> sidecars_of(const Path& image) {
  const auto name = parse_bids_name(image);
  const auto root = data_set_of(image);
  if (!name || !root || name->entities.size() > most_entities) {
    auto stem = strip_volume_suffix(image);
    return stem ? std::vector{*stem += ".json"} : std::vector<Path>();
  }
  std::vector<Path> folders{*root};
  for (const Path& part : image.parent_path().lexically_relative(*root))
    folders.push_back(folders.back() / part);
  std::vector<Path> files;
  for (const Path& folder : folders) {
    for (const std::string& file : inherited_names(*name)) files.push_back(folder / support::path_of(file));
  }
  return files;
}

nlohmann::json merged_sidecars(const Path& image, std::vector<std::string>& warnings) {
  nlohmann::json merged = nlohmann::json::object();
  for (const Path& file : sidecars_of(image)) {
    if (std::error_code absent; !is_regular_file(file, absent)) continue;
    try {
      if (const auto json = support::read_json_file(file, sidecar_limit_mib); json.is_object())
        merged.update(json);
    } catch (const InputError& error) {
      // Warnings go into the outputs, where no folder's name may stand.
      const std::string cause = std::string(error.what()).substr(support::in_quotes(file).size());
      warnings.push_back("The sidecar " + support::in_quotes(file.filename()) + cause + " It is not used.");
    }
  }
  return merged;
}

}  // namespace

Acquisition acquisition_in_sidecars(const Path& image, std::vector<std::string>& warnings) {
  std::error_code left_to_the_reader;
  const nlohmann::json json =
      merged_sidecars(absolute(image, left_to_the_reader).lexically_normal(), warnings);
  const auto text = [&](const char* key) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
  };
  const auto number = [&](const char* key) {
    return json.contains(key) && json[key].is_number() ? json[key].get<double>() : 0;
  };
  const auto name = parse_bids_name(image);
  const std::string label = name ? name->entity("ce") : "";
  const bool by_tags =
      names_an_agent(text("ContrastBolusIngredient")) || names_an_agent(text("ContrastBolusAgent"));
  const std::string serial = text("DeviceSerialNumber");
  constexpr double highest_series_number = 1e9;
  return {.series_number = static_cast<int>(std::clamp(number("SeriesNumber"), 0.0, highest_series_number)),
          .series_description = text("SeriesDescription"),
          .manufacturer = text("Manufacturer"),
          .model = text("ManufacturersModelName"),
          .field_strength_t = number("MagneticFieldStrength"),
          .echo_time_s = number("EchoTime"),
          .repetition_time_s = number("RepetitionTime"),
          .inversion_time_s = number("InversionTime"),
          .contrast_agent = label.empty()
                                ? SeriesName(text("SeriesDescription")).is_after_agent().value_or(by_tags)
                                : names_an_agent(label.substr(label.find('-') + 1)),
          .scanner = serial.empty() ? 0 : support::Checksum().add(serial.data(), serial.size()).value()};
}

}  // namespace mixel::io
