#include "common/segment_options.hpp"

#include <array>
#include <cstdlib>

#include "common/console.hpp"
#include "mixel/io/read.hpp"

namespace mixel::cli {
namespace {

void read_setting(const Arguments& arguments, const io::Setting& setting, io::Settings& settings) {
  try {
    for (const std::string& text : arguments.texts(setting.name)) {
      io::apply_setting(setting, text, settings);
      if (!setting.repeatable) return;
    }
  } catch (const InputError& error) {
    if (std::string_view(error.code()) != "bad_setting") throw;
    throw UsageError(std::string("--") + error.what());
  }
}

io::Settings read_device_group(const Arguments& arguments) {
  io::Settings settings;
  if (const char* device = std::getenv("MIXEL_DEVICE")) settings.engine.device = device;
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.group == SettingGroup::device) read_setting(arguments, setting, settings);
  }
  settings.engine.on_notice = [quiet = arguments.has("quiet")](const std::string& notice) {
    if (!quiet || notice.starts_with("warning: ")) print_notice(notice);
  };
  return settings;
}

void check_together(const Arguments& arguments, const io::Settings& settings) {
  const auto priors = std::ssize(settings.files.priors);
  const int classes = settings.pipeline.model.classes;
  if (priors != 0 && priors != classes) {
    throw UsageError("--priors must be given once for each of the " + std::to_string(classes) +
                     " classes, but its count is " + std::to_string(priors) + '.');
  }
  const auto& images = settings.files.images;
  if (std::error_code absent; settings.save.dicom_segmentation && !images.empty() &&
                              io::strip_volume_suffix(images[0]) && !is_directory(images[0], absent)) {
    throw UsageError(
        "--save dicom-seg needs a DICOM series as the first image, for the Segmentation to refer to.");
  }
  if (priors == 0 && arguments.has("prior-weight")) throw UsageError("--prior-weight needs --priors.");
  if (settings.wants_atlas()) return;
  const std::string without_atlas = " does not go with --atlas none, --priors, or --classes other than 3.";
  if (!settings.atlas_folder.empty()) throw UsageError("--atlas DIR" + without_atlas);
  if (arguments.text("lesions") == "auto") throw UsageError("--lesions auto" + without_atlas);
}

}  // namespace

OptionGroup option_group(SettingGroup group) {
  OptionGroup options{std::array{"Input", "Model", "Device", "Output"}.at(static_cast<std::size_t>(group))};
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.group != group) continue;
    options.options.push_back({setting.name, setting.placeholder, setting.help, 0, setting.repeatable});
  }
  return options;
}

io::Settings read_settings(const Arguments& arguments, const std::vector<std::filesystem::path>& images) {
  io::Settings settings = read_device_group(arguments);
  settings.files.images = images;
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.group != SettingGroup::device) read_setting(arguments, setting, settings);
  }
  validate(settings.pipeline.model);
  check_together(arguments, settings);
  return settings;
}

EngineOptions read_engine_options(const Arguments& arguments) { return read_device_group(arguments).engine; }

}  // namespace mixel::cli
