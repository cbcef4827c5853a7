#include "report/batch_note.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/checksum.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"
#include "support/replace_file.hpp"
#include "support/words.hpp"

namespace mixel::report {
namespace {

constexpr const char* notes_folder = "settings";

/// The options that name files, with those files.
std::vector<std::pair<std::string, std::filesystem::path>> files_by_option(const io::Settings& settings) {
  const io::SubjectFiles& files = settings.files;
  std::vector<std::pair<std::string, std::filesystem::path>> named{{"mask", files.mask},
                                                                   {"lesions", files.lesions},
                                                                   {"corrections", files.corrections},
                                                                   {"atlas", settings.atlas_folder}};
  for (const std::filesystem::path& prior : files.priors) named.emplace_back("priors", prior);
  std::erase_if(named, [](const auto& option) { return option.second.empty(); });
  return named;
}

/// The other options that decide the result and its files, where they are not at their defaults.
Json noted_options(const io::Settings& settings) {
  Json options = Json::object();
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.effect != io::Setting::Effect::results && !support::is_among(setting.name, {"mask", "save"}))
      continue;
    const std::string text = io::setting_text(setting, settings);
    if (text != io::setting_text(setting, {})) options[setting.name] = text;
  }
  for (const auto& [name, path] : files_by_option(settings)) options.erase(name);
  // The default of this one depends on the images.
  options.erase("align");
  if (settings.align_chosen) options["align"] = settings.pipeline.align ? "auto" : "none";
  if (!settings.save.report) options["no-report"] = "true";
  return options;
}

Json noted_images(const io::SubjectFiles& files, const std::filesystem::path& folder) {
  Json images = Json::array();
  std::size_t folders = 0;
  for (const std::filesystem::path& image : files.images) {
    images.push_back({{"path", hidden_path(image, folder)}});
    if (std::error_code absent; !is_directory(image, absent) || folders >= files.series.size()) continue;
    if (const auto& series = files.series[folders++].surveyed) images.back()["stack"] = series->stack;
  }
  return images;
}

class NoteReader {
 public:
  NoteReader(const io::BatchScan& scan, PathFinder& finder) : scan_(scan), finder_(finder) {
    try {
      note_ = support::read_json_file<Json>(batch_state_file(scan.folder, notes_folder, scan.name));
    } catch (const InputError&) {
      refuse_note();
    }
  }

  /// It reads none of the inputs.
  void find_inputs(io::BatchScan& scan) try {
    scan.joint = note_.at("joint");
    scan.images = images();
    files();
  } catch (const Json::exception&) {
    refuse_note();
  }

  io::Settings settings() try {
    io::Settings settings;
    for (const auto& [name, text] : note_.at("options").items()) apply(name, text, settings);
    for (const auto& [name, path] : files()) apply(name, support::text_of(path), settings);
    settings.files.images = images();
    for (std::size_t i = 0; i < settings.files.images.size(); ++i) {
      if (std::error_code absent; is_directory(settings.files.images[i], absent))
        settings.files.series.push_back(series_of(settings.files.images[i], note_.at("images").at(i)));
    }
    return settings;
  } catch (const Json::exception&) {
    refuse_note();
  }

 private:
  [[noreturn]] void refuse_note() const {
    throw InputError("source_missing", "The batch has no usable note of the inputs of '" + scan_.name +
                                           "'. Run the batch again to renew it.");
  }

  [[noreturn]] void refuse_input(const std::string& role) const {
    throw InputError("source_missing", "The input '" + role + "' of '" + scan_.name +
                                           "' has been moved, changed or removed since the batch ran. Put "
                                           "it back, or run the batch again on the inputs as they are now.");
  }

  std::filesystem::path found(const Json& entry, const std::string& role) {
    const auto path = finder_.find(entry.at("path"));
    if (!path) refuse_input(role);
    return *path;
  }

  std::vector<std::filesystem::path> images() {
    std::vector<std::filesystem::path> paths;
    for (const Json& image : note_.at("images"))
      paths.push_back(found(image, paths.empty() ? "image" : "image " + std::to_string(paths.size() + 1)));
    return paths;
  }

  std::vector<std::pair<std::string, std::filesystem::path>> files() {
    std::vector<std::pair<std::string, std::filesystem::path>> named;
    std::error_code absent;
    const std::filesystem::path saved = io::corrections_file(scan_.prefix);
    const bool has_saved = exists(saved, absent);
    for (const Json& file : note_.at("files")) {
      const std::string option = file.at("option");
      if (option != "corrections" || !has_saved) named.emplace_back(option, found(file, option));
    }
    if (has_saved) named.emplace_back("corrections", saved);
    return named;
  }

  io::SeriesChoice series_of(const std::filesystem::path& folder, const Json& image) const {
    if (!image.contains("stack")) return {};
    const std::vector<io::Series> list = io::list_series(folder);
    const auto series = std::ranges::find(list, image.at("stack").get<std::uint64_t>(), &io::Series::stack);
    if (series == list.end()) refuse_input("DICOM series");
    return {.surveyed = std::make_shared<io::Series>(*series)};
  }

  void apply(const std::string& name, const std::string& text, io::Settings& settings) const {
    const auto setting = std::ranges::find(io::all_settings(), name, &io::Setting::name);
    if (setting == io::all_settings().end()) refuse_note();
    io::apply_setting(*setting, text, settings);
  }

  const io::BatchScan& scan_;
  PathFinder& finder_;
  Json note_;
};

}  // namespace

std::filesystem::path batch_state_file(const std::filesystem::path& folder, const char* kind,
                                       const std::string& name) {
  return folder / io::batch_state_folder / kind /
         (support::Checksum().add(name.data(), name.size()).text() + ".json");
}

void find_inputs(io::BatchScan& scan, PathFinder& finder) {
  try {
    NoteReader(scan, finder).find_inputs(scan);
  } catch (const InputError& error) {
    scan.problem = error.what();
  }
}

}  // namespace mixel::report

namespace mixel::io {

void note_batch_scan(const std::filesystem::path& folder, const std::string& name, const Settings& settings,
                     bool joint) {
  using report::Json;
  Json files = Json::array();
  for (const auto& [option, path] : report::files_by_option(settings))
    files.push_back({{"option", option}, {"path", report::hidden_path(path, folder)}});
  const std::string text = report::json_text({{"format", 1},
                                              {"joint", joint},
                                              {"images", report::noted_images(settings.files, folder)},
                                              {"files", files},
                                              {"options", report::noted_options(settings)}});
  const std::filesystem::path file = report::batch_state_file(folder, report::notes_folder, name);
  if (std::error_code absent; file_size(file, absent) == text.size() && support::read_text_file(file) == text)
    return;
  if (!support::replace_file(file, text)) {
    throw OutputError("cannot_write", "Cannot write " + support::in_quotes(file) +
                                          ". Choose a folder that you can write to and that has room.");
  }
}

Settings batch_settings(const BatchScan& scan) {
  report::PathFinder finder(scan.folder);
  Settings settings = report::NoteReader(scan, finder).settings();
  settings.save.prefix = scan.prefix;
  settings.save.output.overwrite = true;
  settings.pipeline = keeping_results_for(settings.save, settings.pipeline);
  return settings;
}

}  // namespace mixel::io
