#include "study/stored_statistics.hpp"

#include "study/text.hpp"
#include "support/json_file.hpp"
#include "support/words.hpp"

namespace mixel::study {
namespace {

StoredStatistics parse_statistics(const nlohmann::json& json) {
  const nlohmann::json& options = json.at("options");
  const auto option = [&](const char* key) {
    return options.contains(key) && options[key].is_string() ? options[key].get<std::string>() : "";
  };
  StoredStatistics stored{.named_contrast = option("contrast")};
  io::CohortScan::Basis& basis = stored.basis;
  basis.contrasts = json.value("contrasts", basis.contrasts);
  basis.spacing_mm = json.value(nlohmann::json::json_pointer("/grid/spacing_mm"), basis.spacing_mm);
  // Any other value is a file's name.
  basis.mask = support::is_among(option("mask"), {"", "auto", "nonzero"}) ? option("mask") : "given";
  basis.lesions_given = !support::is_among(option("lesions"), {"", "auto", "none"});
  for (const nlohmann::json& notice : json.value("notices", nlohmann::json::array()))
    stored.contrast_agent |= notice.at("code") == "contrast_agent";
  return stored;
}

}  // namespace

StoredStatistics read_statistics(const Path& file) {
  try {
    return parse_statistics(support::read_json_file(file, small_file_limit_mib));
  } catch (const InputError&) {
    return {};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace mixel::study
