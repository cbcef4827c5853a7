#include "study/shown_paths.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>

#include "mixel/io/read.hpp"
#include "study/folder_walk.hpp"
#include "support/path_text.hpp"

namespace mixel::study {
namespace {

/// Whether it starts as a path that leads out of the current folder does, on any system.
bool starts_far_away(std::string_view text) {
  const bool has_drive = text.size() > 2 && std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                         (text.substr(1, 2) == ":\\" || text.substr(1, 2) == ":/");
  const bool has_root = text.size() > 1 && text[0] == '/' && text[1] != ' ';
  return has_drive || has_root || text.starts_with("~/") || text.starts_with("\\\\") ||
         text.starts_with("../") || text.starts_with("..\\");
}

std::string last_part(std::string_view path) {
  path = path.substr(0, path.find_last_not_of("/\\") + 1);
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

/// Of the path that starts at `start`. In quotes it may hold commas, and an apostrophe as in O'Brien.
std::size_t end_of_path(const std::string& message, std::size_t start) {
  const char quote = start > 0 ? message[start - 1] : ' ';
  if (quote != '\'' && quote != '"') return std::min(message.find_first_of("\t\n", start), message.size());
  std::size_t end = message.find(quote, start);
  while (end < message.size() - 1 &&
         std::string_view(" .,:;)\t\n").find(message[end + 1]) == std::string::npos)
    end = message.find(quote, end + 1);
  return std::min(end, message.size());
}

/// The deepest folder above all those that exist, since a mistyped path must not change the others' names.
Path folder_above(const std::vector<Scan*>& scans) {
  Path common;
  for (const Scan* scan : scans) {
    if (!is_listed(scan->image.path)) continue;
    if (common.empty()) common = scan->image.path;
    while (!lies_below(scan->image.path, common) && common.has_relative_path()) common = common.parent_path();
  }
  return common;
}

void name_below(const Path& folder, const std::vector<Scan*>& scans) {
  for (Scan* scan : scans) {
    const Path& path = scan->image.path;
    const bool is_below = !folder.empty() && lies_below(path, folder);
    scan->name = support::generic_text_of(is_below ? path.lexically_relative(folder) : path.filename());
  }
}

std::string last_parts(const Path& path, std::size_t count) {
  const std::vector<Path> parts(path.begin(), path.end());
  Path end;
  for (std::size_t i = parts.size() - std::min(count, parts.size()); i < parts.size(); ++i) end /= parts[i];
  return support::generic_text_of(end);
}

/// Each keeps as many parts of its name as it takes to tell all apart.
void shorten_sources(const std::vector<Scan*>& scans) {
  std::set<std::string> names;
  for (const Scan* scan : scans) names.insert(scan->name);
  std::set<std::string> sources;
  for (std::size_t count = 1; sources.size() < names.size(); ++count) {
    sources.clear();
    for (Scan* scan : scans) sources.insert(scan->source = last_parts(support::path_of(scan->name), count));
  }
}

}  // namespace

void name_listed_scans(std::vector<Scan>& scans, const Path& base, const Search& search) {
  std::vector<Scan*> relative;
  std::vector<Scan*> inside;
  std::vector<Scan*> outside;
  for (Scan& scan : scans) {
    (!lies_below(scan.image.path, base) ? outside
     : starts_far_away(scan.listed)     ? inside
                                        : relative)
        .push_back(&scan);
  }
  name_below(base, relative);
  name_below(folder_above(outside), outside);
  name_below(base, inside);
  // Results that are already stored under such names keep them.
  const bool are_known = std::ranges::any_of(inside, [&](const Scan* scan) {
    const Path place = support::path_of(scan->name);
    return search.is_known_name(support::generic_text_of(io::strip_volume_suffix(place).value_or(place)));
  });
  if (!are_known) name_below(folder_above(inside), inside);
  outside.insert(outside.end(), inside.begin(), inside.end());
  shorten_sources(outside);
}

std::string without_folders(const std::string& message) {
  std::string shown;
  for (std::size_t at = 0; at < message.size();) {
    const bool starts_a_word =
        at == 0 || std::string_view(" '\",;#\t\n").find(message[at - 1]) != std::string::npos;
    if (!starts_a_word || !starts_far_away(std::string_view(message).substr(at))) {
      shown += message[at++];
      continue;
    }
    const std::size_t end = end_of_path(message, at);
    shown += last_part(std::string_view(message).substr(at, end - at));
    at = end;
  }
  return shown;
}

void hide_folders(io::CohortSummary& summary) {
  const auto hide = [](std::string& text) { text = without_folders(text); };
  std::ranges::for_each(summary.warnings, hide);
  for (io::CohortScan& scan : summary.scans) {
    hide(scan.error);
    std::ranges::for_each(scan.warnings, hide);
    for (auto& [heading, cell] : scan.attributes) {
      if (starts_far_away(cell)) cell = last_part(cell);
    }
  }
}

}  // namespace mixel::study
