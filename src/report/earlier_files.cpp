#include <algorithm>
#include <set>

#include "mixel/atlas.hpp"
#include "mixel/save.hpp"
#include "report/file_plan.hpp"
#include "support/json_file.hpp"
#include "support/path_text.hpp"

namespace mixel::io {
namespace {

/// A link that leads nowhere counts, and a folder or a device does not.
bool is_file_or_link(const std::filesystem::path& path) {
  std::error_code absent;
  const std::filesystem::file_status target = status(path, absent);
  return exists(target) ? is_regular_file(target) : is_symlink(path, absent);
}

/// The built-in atlas's space, and the one that the earlier statistics name. A map in any other space was
/// made by the user, perhaps with mixel's transforms.
std::set<std::string> spaces_of(const std::filesystem::path& prefix) {
  std::set<std::string> spaces{atlas_space(nullptr)};
  const std::filesystem::path file = report::with_prefix(prefix, report::statistics_ending);
  if (!is_file_or_link(file)) return spaces;
  try {
    const nlohmann::json statistics = support::read_json_file(file);
    if (statistics.contains("space") && statistics.at("space").is_string())
      spaces.insert(report::space_label(statistics.at("space")));
  } catch (const InputError&) {
    return spaces;  // Damaged statistics name no space, and must not keep a result from replacing them.
  }
  spaces.erase("");
  return spaces;
}

/// "a_space-X_label-GM_probseg.nii.gz" may be an output of the prefix "a" or of the prefix "a_space-X". It is
/// the latter's if that prefix has statistics of its own.
bool is_of_longer_prefix(const std::filesystem::path& prefix, const std::string& ending,
                         const std::set<std::string>& endings) {
  for (std::size_t cut = ending.find('_'); cut != std::string::npos; cut = ending.find('_', cut + 1)) {
    const std::filesystem::path longer = report::with_prefix(prefix, ending.substr(0, cut));
    if (endings.contains(ending.substr(cut + 1)) &&
        is_file_or_link(report::with_prefix(longer, report::statistics_ending)))
      return true;
  }
  return false;
}

}  // namespace

std::vector<std::filesystem::path> earlier_files(const std::filesystem::path& prefix,
                                                 const std::vector<std::filesystem::path>& inputs) {
  // Asking for each name is quicker than listing the folder, which may hold a whole cohort.
  const std::set<std::string> endings = report::all_endings(spaces_of(prefix));
  std::vector<std::filesystem::path> found;
  for (const std::string& ending : endings) {
    const std::filesystem::path file = report::with_prefix(prefix, ending);
    const auto is_this_file = [&](const std::filesystem::path& input) {
      std::error_code absent;
      return equivalent(input, file, absent);
    };
    if (is_file_or_link(file) && std::ranges::none_of(inputs, is_this_file) &&
        !is_of_longer_prefix(prefix, ending, endings))
      found.push_back(file);
  }
  return found;
}

}  // namespace mixel::io
