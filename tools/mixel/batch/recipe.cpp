#include "recipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "folder_walk.hpp"
#include "mixel/io/read.hpp"
#include "mixel/version.hpp"
#include "text.hpp"

namespace mixel::cli::batch {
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

}  // namespace

std::vector<std::string> Recipe::endings() const {
  io::SaveOptions named = save;
  named.prefix = "x";
  std::vector<std::string> names;
  for (const Path& file : io::result_files(named, options)) names.push_back(file.string().substr(1));
  return names;
}

std::string Recipe::stamp(const Scan& scan) const {
  std::string facts = fmt::format(
      "{} {} {} {} {} {} {} {} {} {}\n", version(), options.classes, static_cast<int>(options.contrast),
      options.smoothing.value_or(-1), options.neighbours, options.iterations, options.tolerance,
      options.estimate_bias, options.prior_weight, static_cast<int>(inputs.mask_mode));
  if (!inputs.series.empty() && is_folder(scan.path))
    facts += fmt::format("series {}\n", inputs.series.front());
  if (!inputs.mask.empty()) facts += "mask " + input_state(inputs.mask);
  for (const Path& prior : inputs.priors) facts += "prior " + input_state(prior);
  return digest(facts + "image " + input_state(scan.path));
}

}  // namespace mixel::cli::batch
