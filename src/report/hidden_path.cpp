#include "report/hidden_path.hpp"

#include <nlohmann/json.hpp>

#include "support/checksum.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::report {
namespace {

std::string step_to(const std::filesystem::path& name) {
  const std::string text = support::text_of(name);
  return text == ".." ? text : support::Checksum().add(text.data(), text.size()).text();
}

Json steps_of(const std::filesystem::path& way) {
  Json steps = Json::array();
  for (const std::filesystem::path& name : way) {
    if (!name.empty() && name != ".") steps.push_back(step_to(name));
  }
  return steps;
}

/// Without links, since ".." leads elsewhere after one.
std::filesystem::path real_folder(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(absolute(folder), error);
  return error ? absolute(folder) : real;
}

}  // namespace

Json hidden_path(const std::filesystem::path& path, const std::filesystem::path& origin) {
  std::error_code is_no_file;
  const std::uintmax_t size = file_size(path, is_no_file);
  // A link to a file keeps its own name, which tells the format and finds the sidecars.
  const std::filesystem::path real =
      is_no_file ? real_folder(path) : real_folder(absolute(path).parent_path()) / path.filename();
  const std::filesystem::path way = real.lexically_relative(real_folder(origin));
  return {{"relative", way.empty() ? Json() : steps_of(way)},
          {"root", support::text_of(real.root_path())},
          {"absolute", steps_of(real.relative_path())},
          {"size", is_no_file ? Json() : Json(size)}};
}

PathFinder::PathFinder(const std::filesystem::path& origin) : origin_(real_folder(origin)) {
  std::error_code ignored;
  for (const std::filesystem::path& known :
       {origin_, support::home_folder(), std::filesystem::current_path(ignored)}) {
    for (const std::filesystem::path& name : known.relative_path()) likely_names_[step_to(name)] = name;
  }
}

const PathFinder::Names& PathFinder::names_in(const std::filesystem::path& folder) {
  const auto [listing, is_new] = listings_.try_emplace(folder, likely_names_);
  if (!is_new) return listing->second;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error))
    listing->second[step_to(entry->path().filename())] = entry->path().filename();
  return listing->second;
}

std::optional<std::filesystem::path> PathFinder::follow(std::filesystem::path from, const Json& steps) {
  if (steps.is_null()) return std::nullopt;
  for (const Json& step : steps) {
    if (step == "..") {
      from = from.parent_path();
      continue;
    }
    const Names& names = names_in(from);
    const auto found = names.find(step.get<std::string>());
    if (found == names.end()) return std::nullopt;
    from /= found->second;
  }
  return from;
}

std::optional<std::filesystem::path> PathFinder::find(const Json& hidden) {
  const Json& size = hidden.at("size");
  const auto fits = [&](const std::optional<std::filesystem::path>& path) {
    std::error_code absent;
    return path && (size.is_null() ? is_directory(*path, absent) : size == file_size(*path, absent));
  };
  if (auto moved = follow(origin_, hidden.at("relative")); fits(moved)) return moved;
  auto path = follow(support::path_of(hidden.at("root").get<std::string>()), hidden.at("absolute"));
  return fits(path) ? path : std::nullopt;
}

}  // namespace mixel::report
