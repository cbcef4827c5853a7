#include "study/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "mixel/io/read.hpp"
#include "mixel/version.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

std::string file_state(const Path& file) {
  std::error_code error;
  const auto size = file_size(file, error);
  if (error) return "";
  const auto time = last_write_time(file, error).time_since_epoch();
  return fmt::format("{} {} {};", file.filename().string(), size,
                     std::chrono::duration_cast<std::chrono::microseconds>(time).count());
}

std::string folder_state(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> states;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) states.push_back(file_state(entry->path()));
  }
  std::ranges::sort(states);
  std::string all;
  for (const std::string& state : states) all += state;
  return all;
}

std::string input_state(const Path& path) {
  if (is_folder(path)) return folder_state(path);
  std::string state = file_state(path);
  const auto stem = io::strip_volume_suffix(path);
  if (!stem || lower_case(path.string().substr(stem->string().size())).starts_with(".nii")) return state;
  // The other formats may keep header and voxels apart.
  for (const char* suffix :
       {".hdr", ".img", ".HDR", ".IMG", ".hdr.gz", ".img.gz", ".raw", ".raw.gz", ".zraw"}) {
    state += file_state(Path(*stem) += suffix);
  }
  return state;
}

/// The options of mixel 0.1.0, as it wrote them into its stamps.
std::string first_options(const io::Settings& settings) {
  const Options& model = settings.pipeline.model;
  const auto& named = settings.pipeline.contrast;
  const int contrast = !named && settings.wants_atlas() ? -1 : static_cast<int>(named.value_or(Contrast::t1));
  return fmt::format("{} {} {} {} {} {} {} {} {}", model.classes, contrast, model.smoothing.value_or(-1),
                     model.neighbours, model.iterations, model.tolerance, model.estimate_bias,
                     model.prior_weight, static_cast<int>(settings.pipeline.mask));
}

std::string later_options(const io::Settings& settings) {
  const std::set<std::string> first{"classes",    "contrast",  "smoothing", "neighbours",
                                    "iterations", "tolerance", "no-bias",   "prior-weight"};
  std::string facts;
  for (const io::Setting& setting : io::all_settings()) {
    if (setting.effect != io::Setting::Effect::results || first.contains(setting.name)) continue;
    const std::string text = io::setting_text(setting, settings);
    if (text != setting.neutral) facts += setting.name + ' ' + text + '\n';
  }
  return facts;
}

}  // namespace

io::Settings Recipe::for_scan(const Scan& scan) const {
  io::Settings settings = *this;
  settings.files.images = {scan.path};
  if (!is_folder(scan.path)) settings.files.series.clear();
  return settings;
}

std::vector<std::string> Recipe::endings() const {
  io::SaveOptions named = save;
  named.prefix = "x";
  io::InputCounts inputs = counts();
  inputs.channels = 1;
  std::vector<std::string> names;
  for (const Path& file : io::result_files(named, pipeline, inputs)) names.push_back(file.string().substr(1));
  return names;
}

std::string Recipe::stamp(const Scan& scan) const {
  io::Settings settings = for_scan(scan);
  // The atlas counts by its files, however its path is spelt.
  settings.atlas_folder.clear();
  const io::SubjectFiles& inputs = settings.files;
  std::string facts = fmt::format("{} {}\n{}", version(), first_options(settings), later_options(settings));
  if (!inputs.series.empty()) facts += fmt::format("series {}\n", inputs.series.front().index.value_or(0));
  if (!inputs.mask.empty()) facts += "mask " + input_state(inputs.mask);
  for (const Path& prior : inputs.priors) facts += "prior " + input_state(prior);
  if (!inputs.lesions.empty()) facts += "lesions " + input_state(inputs.lesions);
  if (!atlas_folder.empty()) facts += "atlas " + input_state(atlas_folder);
  return digest(facts + "image " + input_state(scan.path));
}

}  // namespace mixel::study
