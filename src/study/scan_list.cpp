#include "study/scan_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>

#include "mixel/io/read.hpp"
#include "study/dates.hpp"
#include "study/dicom_studies.hpp"
#include "study/folder_walk.hpp"
#include "study/participants.hpp"
#include "study/shown_paths.hpp"
#include "study/table_file.hpp"
#include "study/text.hpp"
#include "support/path_text.hpp"
#include "support/platform.hpp"

namespace mixel::study {
namespace {

Path resolved(std::string text, const Path& base) {
  if (const Path home = support::home_folder(); !home.empty() && text.starts_with("~/"))
    text.replace(0, 1, support::text_of(home));
  if (!is_listed(base / support::path_of(text))) std::ranges::replace(text, '\\', '/');
  // A Mac takes accents apart in file names, and a spreadsheet does not.
  for (const auto respelt : {composed, decomposed}) {
    if (!is_listed(base / support::path_of(text)) && is_listed(base / support::path_of(respelt(text))))
      text = respelt(text);
  }
  Path path = base / support::path_of(text);
  // After a link, ".." leads elsewhere than it seems to.
  if (std::error_code error; !is_present(path) || is_same_file(path, path.lexically_normal())) {
    path = path.lexically_normal();
  } else {
    path = weakly_canonical(path, error);
  }
  return path.has_filename() ? path : path.parent_path();
}

/// The list's folder, unless the paths only make sense in the current one, as after `find . >lists/a.txt`.
Path base_folder(const Path& list, const Table& table) {
  const Path here = std::filesystem::current_path();
  for (const Path& base : {resolved(support::text_of(list), here).parent_path(), here}) {
    const auto is_found = [&](const Cells& row) {
      const std::string& text = row[table.key];
      return !text.empty() && support::path_of(text).is_relative() && !text.starts_with("~/") &&
             is_listed(resolved(text, base));
    };
    if (std::ranges::any_of(table.rows, is_found)) return base;
  }
  return resolved(support::text_of(list), here).parent_path();
}

/// A plain list is a table of one column.
Table read_list(const Path& list) {
  if (io::strip_volume_suffix(list)) {
    throw InputError("bad_list",
                     in_quotes(list) + " is one scan. Use 'mixel segment', or give a folder or a list.");
  }
  const auto is_path = [&](const std::string& line) {
    return is_listed(list.parent_path() / support::path_of(lone_cell(line)));
  };
  Table table = read_table(
      list, {"path", "paths", "filepath", "file_path", "file", "filename", "image", "scan", "t1w", "t1"},
      is_path);
  std::vector<Cells> rows;
  for (const std::string& line : table.above) {
    // What stands above a header is a title, unless it is a scan.
    if (!table.headings.empty() && !is_path(line) &&
        !io::strip_volume_suffix(support::path_of(lone_cell(line))))
      continue;
    rows.emplace_back(std::max<std::size_t>(table.headings.size(), 1))[table.key] = lone_cell(line);
  }
  table.rows.insert(table.rows.begin(), rows.begin(), rows.end());
  return table;
}

bool names_a_file(const std::string& comment, const Path& base) {
  std::vector<Cells> ways = ways_to_split(comment);
  ways.push_back({lone_cell(comment)});
  for (const Cells& cells : ways) {
    for (const std::string& cell : cells) {
      for (const std::string& text : {cell, std::string(trimmed(cell, "#"))}) {
        if (text.find_first_not_of("./\\") != std::string::npos && is_listed(resolved(text, base)))
          return true;
      }
    }
  }
  return false;
}

/// What the table's columns are for.
class Columns {
 public:
  Columns(const Table& table, Path base)
      : table_(table), dates_(table), base_(std::move(base)), used_{table.key} {
    for (const auto& [contrast, column] : {std::pair{Contrast::t2, of_files({"t2", "t2w"})},
                                           {Contrast::flair, of_files({"flair"})},
                                           {Contrast::pd, of_files({"pd", "pdw"})}}) {
      if (column) channels_.emplace_back(contrast, *column);
    }
    mask_ = of_files({"mask"});
    lesions_ = of_files({"lesions"});
    corrections_ = of_files({"corrections"});
    participant_ = table.column({"participant_id", "participant", "subject_id", "subject"});
    session_ = table.column({"session_id", "session"});
    if (participant_) used_.push_back(*participant_);
  }

  Scan scan_of(const Cells& row) const {
    const auto text = [&](std::optional<std::size_t> column) {
      return column && !is_blank(row[*column]) ? row[*column] : "";
    };
    const auto file = [&](std::optional<std::size_t> column) {
      return text(column).empty() ? Path() : resolved(text(column), base_);
    };
    const DateColumn::Date date = dates_.of(row);
    Scan scan{.image = {resolved(row[table_.key], base_)},
              .source = row[table_.key],
              .mask = file(mask_),
              .lesions = file(lesions_),
              .participant = text(participant_),
              .session = text(session_),
              .day = date.day,
              .date_problem = date.problem,
              .listed = row[table_.key],
              .participant_is_listed = !text(participant_).empty(),
              .listed_corrections = file(corrections_)};
    for (const auto& [contrast, column] : channels_) {
      if (!text(column).empty()) scan.channels.push_back({.path = file(column), .contrast = contrast});
    }
    add_attributes(scan, table_, row, used_);
    return scan;
  }

  /// The participant and session of a row, as far as it gives them.
  std::string visit_of(const Cells& row) const {
    std::string visit;
    for (const auto& column : {participant_, session_}) {
      if (column && !is_blank(row[*column])) visit += (visit.empty() ? "" : ", ") + row[*column];
    }
    return visit;
  }

 private:
  /// Not one that holds no file: "PD" may be a diagnosis, and "lesions" a count.
  std::optional<std::size_t> of_files(support::WordList headings) {
    const auto column = table_.column(headings);
    const auto has_file = [&](const Cells& row) {
      const std::string& cell = row[*column];
      return !is_blank(cell) &&
             (io::strip_volume_suffix(support::path_of(cell)) || is_folder(resolved(cell, base_)));
    };
    if (!column || std::ranges::none_of(table_.rows, has_file)) return std::nullopt;
    used_.push_back(*column);
    return column;
  }

  const Table& table_;
  DateColumn dates_;
  Path base_;
  std::vector<std::size_t> used_;
  std::vector<std::pair<Contrast, std::size_t>> channels_;
  std::optional<std::size_t> mask_;
  std::optional<std::size_t> lesions_;
  std::optional<std::size_t> corrections_;
  std::optional<std::size_t> participant_;
  std::optional<std::size_t> session_;
};

void check_listed_path(const Scan& scan, const Path& list) {
  if (!scan.image.path.has_relative_path())
    throw InputError("bad_list", in_quotes(list) + " lists '" + scan.source + "', which is no scan.");
  if (!is_listed(scan.image.path) && !is_utf8(scan.source)) {
    throw InputError("bad_list", in_quotes(list) + " is not UTF-8 text, so " + in_quotes(scan.source) +
                                     " cannot be found. Save the list as UTF-8; in Excel, as 'CSV UTF-8'.");
  }
}

}  // namespace

Cohort read_scan_list(const Path& list, const Search& search) {
  const Table table = read_list(list);
  const Path base = base_folder(list, table);
  Cohort cohort;
  for (const std::string& comment : table.comments) {
    if (names_a_file(comment, base))
      cohort.warnings.push_back("This row starts with '#', so it is a comment, though it names a file: " +
                                comment);
  }
  const Columns columns(table, base);
  std::set<Path> seen;
  for (const Cells& row : table.rows) {
    if (is_blank(row[table.key])) {
      if (const std::string visit = columns.visit_of(row); !visit.empty())
        cohort.passed_over.push_back({visit, "its row of the list has no path"});
      cohort.warnings.push_back(fmt::format("This row of the list has no path: {}", fmt::join(row, ", ")));
      continue;
    }
    if (table.headings.size() > 1 && !std::all_of(row.begin() + table.headings.size(), row.end(), is_blank)) {
      cohort.warnings.push_back(fmt::format(
          "This row has more cells than there are headings, so some may be in the wrong column: {}",
          fmt::join(row, ", ")));
    }
    Scan scan = columns.scan_of(row);
    check_listed_path(scan, list);
    if (seen.insert(scan.image.path).second) {
      cohort.scans.push_back(std::move(scan));
    } else {
      cohort.warnings.push_back(in_quotes(scan.source) + " is listed again, and is segmented once.");
      if (const std::string visit = columns.visit_of(row); !visit.empty())
        cohort.passed_over.push_back({visit, "its row of the list has the path of an earlier row"});
    }
  }
  refuse_empty(cohort, "bad_list", in_quotes(list) + " lists no scan. Put a path on each line.");
  if (std::ranges::none_of(cohort.scans, [](const Scan& scan) { return is_listed(scan.image.path); })) {
    throw InputError("bad_list", "None of the paths in " + in_quotes(list) + " exists; the first is " +
                                     in_quotes(cohort.scans.front().image.path) +
                                     ". Put one path on each line, or head the column of paths with 'path'.");
  }
  name_listed_scans(cohort.scans, base, search);
  choose_listed_series(cohort, search);
  refuse_empty(cohort, "no_scan", in_quotes(list) + " lists no anatomical MR series.");
  return cohort;
}

}  // namespace mixel::study
