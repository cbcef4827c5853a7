#include "study/sidecars.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "mixel/io/read.hpp"
#include "study/bids.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

std::vector<Path> json_files_in(const Path& folder) {
  std::error_code none_then;
  std::vector<Path> files = folder_entries(folder, none_then);
  std::erase_if(files, [](const Path& file) { return file.extension() != ".json"; });
  std::ranges::stable_sort(files, {}, [](const Path& file) { return file.native().size(); });
  return files;
}

/// BIDS's inheritance: the same suffix, and no entity that the image lacks.
bool applies_to(const Path& sidecar, const BidsName& image) {
  const BidsName name = split_bids_stem(support::text_of(sidecar.stem()));
  return name.suffix == image.suffix && std::ranges::all_of(name.entities, [&](const std::string& entity) {
           return std::ranges::count(image.entities, entity) > 0;
         });
}

}  // namespace

std::vector<Path> Sidecars::files_for(const Path& image) {
  const auto name = parse_bids_name(image);
  const auto root = data_set_of(image);
  if (!name || !root) {
    auto stem = io::strip_volume_suffix(image);
    return stem ? std::vector{*stem += ".json"} : std::vector<Path>();
  }
  const auto [top, is_new] = top_files_.try_emplace(*root);
  if (is_new) top->second = json_files_in(*root);
  std::vector<Path> files = top->second;
  Path folder = *root;
  for (const Path& part : image.parent_path().lexically_relative(*root))
    std::ranges::copy(json_files_in(folder /= part), std::back_inserter(files));
  std::erase_if(files, [&](const Path& file) { return !applies_to(file, *name); });
  return files;
}

io::Acquisition Sidecars::acquisition_of(const Image& image) {
  if (image.series) return image.series->acquisition;
  io::Acquisition acquisition;
  for (const Path& file : files_for(image.path)) {
    const auto json = nlohmann::json::parse(file_text(file), nullptr, false);
    const auto take = [&]<class Value>(const char* key, Value& value) {
      if (!json.is_object() || !json.contains(key)) return;
      if (std::is_arithmetic_v<Value> ? json[key].is_number() : json[key].is_string())
        json[key].get_to(value);
    };
    take("SeriesNumber", acquisition.series_number);
    take("SeriesDescription", acquisition.series_description);
    take("Manufacturer", acquisition.manufacturer);
    take("ManufacturersModelName", acquisition.model);
    take("MagneticFieldStrength", acquisition.field_strength_t);
  }
  return acquisition;
}

}  // namespace mixel::study
