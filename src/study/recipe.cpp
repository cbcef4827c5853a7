#include "study/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "mixel/io/read.hpp"
#include "mixel/save_change.hpp"
#include "mixel/version.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

std::string file_state(const Path& file) {
  std::error_code error;
  const auto size = file_size(file, error);
  if (error) return "";
  const auto time = last_write_time(file, error).time_since_epoch();
  return fmt::format("{} {} {};", support::text_of(file.filename()), size,
                     std::chrono::duration_cast<std::chrono::microseconds>(time).count());
}

std::string folder_state(const Path& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> states;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (!support::text_of(entry->path().filename()).starts_with('.'))
      states.push_back(file_state(entry->path()));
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
  if (!stem || lower_case(support::text_of(path).substr(support::text_of(*stem).size())).starts_with(".nii"))
    return state;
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

std::string image_state(const Image& image) {
  if (!image.series) return input_state(image.path);
  std::string state = fmt::format("stack {:x} ", image.series->stack);
  for (const std::string& file : image.series->files) state += file_state(support::path_of(file));
  return state;
}

}  // namespace

io::Settings Recipe::for_scan(const Scan& scan) const {
  io::Settings settings = *this;
  io::SubjectFiles& own = settings.files;
  own.series.clear();
  const auto add = [&](const Image& image) {
    own.images.push_back(image.path);
    if (is_folder(image.path)) own.series.push_back({.surveyed = image.series});
  };
  add(scan.image);
  std::ranges::for_each(scan.channels, add);
  if (io::strip_volume_suffix(scan.image.path)) settings.save.dicom_segmentation = false;
  if (!scan.mask.empty()) {
    own.mask = scan.mask;
    settings.pipeline.mask = MaskMode::by_image;
  }
  if (!scan.lesions.empty()) {
    own.lesions = scan.lesions;
    settings.pipeline.find_lesions = false;
  }
  own.corrections = scan.corrections();
  return settings;
}

void Recipe::note(const Scan& scan, const Path& output) const {
  io::Settings settings = for_scan(scan);
  // The saved corrections come and go between runs, so whoever reads the note looks for them.
  settings.files.corrections = scan.listed_corrections;
  io::note_batch_scan(output, scan.name, settings, scan.visits != nullptr);
}

std::vector<std::string> Recipe::endings(const Scan& scan) const {
  io::Settings settings = for_scan(scan);
  settings.save.prefix = "x";
  std::vector<std::string> names;
  for (const Path& file : io::result_files(settings.save, settings.pipeline, settings.counts()))
    names.push_back(support::text_of(file).substr(1));
  if (!scan.visits) return names;
  const std::vector<std::string> of_change = io::visit_endings(scan.visit, pipeline);
  names.insert(names.begin(), of_change.begin(), of_change.end());
  return names;
}

std::string Recipe::stamp(const Scan& scan, const std::string& mixel_version) const {
  io::Settings settings = for_scan(scan);
  // The atlas counts by its files, however its path is spelt.
  settings.atlas_folder.clear();
  const io::SubjectFiles& inputs = settings.files;
  std::string facts =
      fmt::format("{} {}\n{}", mixel_version, first_options(settings), later_options(settings));
  if (!files.series.empty() && !inputs.series.empty() && !scan.image.series)
    facts += fmt::format("series {}\n", files.series.front().index.value_or(0));
  if (!inputs.mask.empty()) facts += "mask " + input_state(inputs.mask);
  for (const Path& prior : inputs.priors) facts += "prior " + input_state(prior);
  if (!inputs.lesions.empty()) facts += "lesions " + input_state(inputs.lesions);
  if (!inputs.corrections.empty()) facts += "corrections " + input_state(inputs.corrections);
  if (!atlas_folder.empty()) facts += "atlas " + input_state(atlas_folder);
  for (const Image& channel : scan.channels) facts += "channel " + image_state(channel);
  if (scan.visits) {
    for (const Scan& visit : scan.visits->scans) facts += "visit " + visit.name + stamp(visit, mixel_version);
    facts += fmt::format("days {}\n", fmt::join(scan.visits->days, " "));
  }
  // A choice that has become impossible does not keep an earlier result.
  if (scan.problem) return digest(facts + scan.problem->code());
  return digest(facts + "image " + image_state(scan.image));
}

bool Recipe::fits(const Scan& scan, const Record& record) const {
  if (!record.is_of_first_release || !scan.image.series)
    return record.stamp == stamp(scan, record.outcome.version);
  Scan as_folder = scan;
  as_folder.image.series.reset();
  return record.stamp == stamp(as_folder, record.outcome.version);
}

std::string Recipe::options_text() const {
  const io::SeriesChoice choice = files.series.empty() ? io::SeriesChoice() : files.series.front();
  const Scan any{.lesions = save.filled ? "lesions" : ""};
  return fmt::format("{} {} {} {} {}{}", stamp({}, version()), fmt::join(endings(any), " "),
                     choice.index.value_or(0), choice.number.value_or(0), choice.name.value_or(""),
                     longitudinal ? " longitudinal" : "");
}

}  // namespace mixel::study
