#include "study/scan_list.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <set>
#include <string_view>

#include "mixel/io/read.hpp"
#include "study/folder_walk.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

constexpr std::string_view separators = "\t,;";
constexpr std::array path_headings{"path",  "paths", "filepath", "file", "filename",
                                   "image", "scan",  "t1w",      "t1"};

/// Without blanks, byte order marks and `padding` at its ends.
std::string_view trimmed(std::string_view text, std::string_view padding = "") {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xC2\xA0", "\xEF\xBB\xBF", "\xE2\x80\x8B"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
    while (!text.empty() && padding.find(text.front()) != std::string_view::npos) text.remove_prefix(1);
    while (!text.empty() && padding.find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  }
  return text;
}

/// Quotes are a spreadsheet's, which doubles those inside, or a file manager's.
std::string unquoted(std::string_view text) {
  if (text.size() < 2 || text.front() != text.back() || (text[0] != '"' && text[0] != '\'')) {
    return std::string(text);
  }
  std::string inside(trimmed(text.substr(1, text.size() - 2)));
  for (std::size_t at = 0; (at = inside.find("\"\"", at)) != std::string::npos; ++at) inside.erase(at, 1);
  return inside;
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    quoted = quoted != (c == '"');
    c == separator && !quoted ? void(cells.emplace_back()) : cells.back().push_back(c);
  }
  for (std::string& cell : cells) cell = unquoted(trimmed(cell));
  return cells;
}

struct Column {
  char separator = 0;
  std::size_t index = 0;
  std::size_t of = 0;
};

/// The column of paths, if this line is a table's header.
std::optional<Column> path_column(std::string_view line) {
  for (const std::string_view heading : path_headings) {
    for (const char separator : separators) {
      const std::vector<std::string> cells = cells_of(line, separator);
      const auto found = std::ranges::find(cells, heading, lower_case);
      if (found != cells.end()) {
        return Column{separator, static_cast<std::size_t>(found - cells.begin()), cells.size()};
      }
    }
  }
  return std::nullopt;
}

std::vector<std::string> lines_of(const Path& list) {
  if (io::strip_volume_suffix(list)) {
    throw InputError("bad_list",
                     in_quotes(list) + " is one scan. Use 'mixel segment', or give a folder or a list.");
  }
  const std::string text = file_text(list);
  if (text.empty() && !std::ifstream(list)) {
    throw InputError("bad_list",
                     "Cannot read " + in_quotes(list) + ": " + std::generic_category().message(errno) + '.');
  }
  if (text.find('\0') != std::string::npos) {
    throw InputError("bad_list", in_quotes(list) +
                                     " is not UTF-8 text. Save the list as UTF-8, with a path on each line.");
  }
  std::vector<std::string> lines;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string line = text.substr(start, end - start);
    const std::string_view content = trimmed(line, "\t,;\"");
    if (!content.empty() && !content.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> listed_paths(const Path& list, std::vector<std::string>& warnings) {
  std::vector<std::string> paths;
  std::optional<Column> column;
  const auto is_path = [&](const std::string& text) { return is_present(list.parent_path() / text); };
  for (const std::string& line : lines_of(list)) {
    const std::string whole = unquoted(trimmed(line, separators));
    if (!column && !is_path(whole) && (column = path_column(line))) {
      // What stands above a header is a title, unless it is a scan.
      std::erase_if(
          paths, [&](const std::string& text) { return !is_path(text) && !io::strip_volume_suffix(text); });
    } else if (!column || column->of == 1) {
      paths.push_back(whole);
    } else if (const auto cells = cells_of(line, column->separator);
               column->index < cells.size() && !cells[column->index].empty()) {
      paths.push_back(cells[column->index]);
    } else {
      warnings.push_back("This row of the list has no path: " + line);
    }
  }
  return paths;
}

Path resolved(std::string text, const Path& base) {
  if (const char* home = std::getenv("HOME"); home != nullptr && text.starts_with("~/"))
    text.replace(0, 1, home);
  if (!is_present(base / text)) std::ranges::replace(text, '\\', '/');
  Path path = base / text;
  // After a link, ".." leads elsewhere than it seems to.
  if (std::error_code error; !is_present(path) || is_same_file(path, path.lexically_normal())) {
    path = path.lexically_normal();
  } else {
    path = weakly_canonical(path, error);
  }
  return path.has_filename() ? path : path.parent_path();
}

/// The list's folder, unless the paths only make sense in the current one, as after `find . >lists/a.txt`.
Path base_folder(const Path& list, const std::vector<std::string>& paths) {
  const Path here = std::filesystem::current_path();
  for (const Path& base : {resolved(list.string(), here).parent_path(), here}) {
    const auto is_found = [&](const std::string& text) {
      return Path(text).is_relative() && !text.starts_with("~/") && is_present(resolved(text, base));
    };
    if (std::ranges::any_of(paths, is_found)) return base;
  }
  return resolved(list.string(), here).parent_path();
}

bool lies_below(const Path& path, const Path& folder) {
  const auto [in_folder, in_path] = std::ranges::mismatch(folder, path);
  return in_folder == folder.end() && in_path != path.end();
}

void name_by_place(std::vector<Scan>& scans, const Path& base) {
  // A mistyped path must not change the others' names.
  Path common;
  for (const Scan& scan : scans) {
    if (lies_below(scan.path, base) || !is_present(scan.path)) continue;
    if (common.empty()) common = scan.path;
    while (!lies_below(scan.path, common) && common.has_relative_path()) common = common.parent_path();
  }
  for (Scan& scan : scans) {
    const Path folder = lies_below(scan.path, base)                        ? base
                        : !common.empty() && lies_below(scan.path, common) ? common
                                                                           : scan.path.root_path();
    scan.name = scan.path.lexically_relative(folder).generic_string();
  }
}

}  // namespace

Cohort read_scan_list(const Path& list) {
  Cohort cohort;
  const std::vector<std::string> paths = listed_paths(list, cohort.warnings);
  if (paths.empty())
    throw InputError("bad_list", in_quotes(list) + " lists no scan. Put a path on each line.");
  const Path base = base_folder(list, paths);
  std::set<Path> seen;
  for (const std::string& text : paths) {
    const Path path = resolved(text, base);
    if (!path.has_relative_path())
      throw InputError("bad_list", in_quotes(list) + " lists '" + text + "', which is no scan.");
    if (!is_present(path) && !is_utf8(text)) {
      throw InputError("bad_list", in_quotes(list) + " is not UTF-8 text, so " + in_quotes(text) +
                                       " cannot be found. Save the list as UTF-8; in Excel, as 'CSV UTF-8'.");
    }
    if (seen.insert(path).second) {
      cohort.scans.push_back({.path = path, .source = text});
    } else {
      cohort.warnings.push_back(in_quotes(text) + " is listed again, and is segmented once.");
    }
  }
  if (std::ranges::none_of(cohort.scans, is_present, &Scan::path)) {
    throw InputError("bad_list", "None of the paths in " + in_quotes(list) + " exists; the first is " +
                                     in_quotes(cohort.scans.front().path) +
                                     ". Put one path on each line, or head the column of paths with 'path'.");
  }
  name_by_place(cohort.scans, base);
  return cohort;
}

}  // namespace mixel::study
