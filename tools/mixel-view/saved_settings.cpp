#include "saved_settings.hpp"

#include "mixel/review.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::view {
namespace {

using Json = nlohmann::json;

std::filesystem::path file_of(const std::filesystem::path& prefix, const char* ending) {
  return support::path_of(support::text_of(prefix) + ending);
}

/// Does what the user did to give the setting this value.
void restore(const io::Setting& setting, const Json& value, io::Settings& settings) {
  if (value.is_array()) {
    for (const Json& word : value) io::apply_setting(setting, word.get<std::string>(), settings);
  } else if (value.is_boolean()) {
    if (io::Setting::Value(value.get<bool>()) != setting.read({})) io::apply_setting(setting, "", settings);
  } else if (!value.is_null()) {
    io::apply_setting(setting, value.is_string() ? value.get<std::string>() : value.dump(), settings);
  }
}

/// The statistics have only the name of such a file, so the user must open it.
void require_alike(const std::filesystem::path& used, const std::filesystem::path& open,
                   const std::string& what) {
  if (used.filename() == open.filename()) return;
  throw InputError(used.empty() ? "It was made without a " + what + ", and one is open."
                                : "It was made with the " + what + ' ' + support::in_quotes(used) +
                                      ". Open that too.");
}

}  // namespace

std::filesystem::path prefix_of(const std::filesystem::path& result) {
  // The library knows the endings, and puts its own in their place.
  const std::string file = support::text_of(io::corrections_file(result));
  return support::path_of(file.substr(0, file.size() - support::text_of(io::corrections_file("")).size()));
}

io::Settings saved_settings(const std::filesystem::path& prefix, const io::SubjectFiles& open) try {
  const Json statistics = support::read_json_file<Json>(file_of(prefix, "_stats.json"));
  const Json& options = statistics.at("options");
  if (options.at("atlas") != "auto")
    throw InputError("It was made with an atlas of your own, which the viewer cannot open.");
  if (statistics.at("images").size() != open.images.size()) {
    std::string names;
    for (const Json& name : statistics.at("images"))
      names += (names.empty() ? "" : " and ") + name.get<std::string>();
    throw InputError("It was made from " + names + ". Open just those, in that order.");
  }
  io::Settings settings;
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.group != io::Setting::Group::device && options.contains(setting.key))
      restore(setting, options.at(setting.key), settings);
  }
  require_alike(settings.files.mask, open.mask, "brain mask");
  require_alike(settings.files.lesions, open.lesions, "lesion mask");
  settings.files = open;
  std::error_code absent;
  if (exists(io::corrections_file(prefix), absent)) settings.files.corrections = io::corrections_file(prefix);
  settings.save.report = exists(file_of(prefix, "_report.html"), absent);
  return settings;
} catch (const Json::exception&) {
  throw InputError("Its statistics do not tell the options that it was made with.");
}

}  // namespace mixel::view
