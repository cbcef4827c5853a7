#include "study/table_file.hpp"

#include <csv.h>

#include <algorithm>
#include <string_view>

#include "mixel/error.hpp"
#include "study/text.hpp"

namespace mixel::study {
namespace {

constexpr std::string_view separators = "\t,;";

// A file of the allowed size could still fill the memory once it is split. These suit the largest cohorts.
constexpr std::size_t most_lines = 250'000;
constexpr std::size_t longest_line = 250'000;
constexpr std::size_t most_cells = 10'000'000;

[[noreturn]] void refuse_too_large(const std::filesystem::path& file, std::size_t limit, const char* what) {
  throw InputError("text_too_large", in_quotes(file) + " has more than " + std::to_string(limit) + ' ' +
                                         what + ", which is the limit for a table.");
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

/// Nothing if the text ends inside quotes. A `quote` of 0 takes them as any other character.
std::optional<Cells> parse_row(std::string_view text, char separator, char quote = '"') {
  struct Row {
    Cells cells;
    bool ended = false;
  } row;
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, separator);
  csv_set_quote(&parser, quote);
  // A tab may be the separator.
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  const auto add_cell = [](void* bytes, std::size_t count, void* to) {
    const std::string_view cell = trimmed({static_cast<const char*>(bytes), count});
    static_cast<Row*>(to)->cells.emplace_back(cell.starts_with('\'') ? unquoted(cell) : cell);
  };
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::string line = std::string(text) + '\n';
  csv_parse(
      &parser, line.data(), line.size(), add_cell, [](int, void* to) { static_cast<Row*>(to)->ended = true; },
      &row);
  csv_free(&parser);
  return row.ended ? std::optional(row.cells) : std::nullopt;
}

/// Less the doubled quotes, so that those which open and close cells are left.
std::string bounding_quotes(std::string line) {
  for (std::size_t at = 0; (at = line.find("\"\"", at)) != std::string::npos;) line.erase(at, 2);
  return line;
}

/// Whether its last quote starts a cell, unlike that of `"big" head`.
bool opens_a_cell(const std::string& line, char separator) {
  const std::string plain = bounding_quotes(line);
  const std::string before = plain.substr(0, plain.rfind('"'));
  const std::size_t last = before.find_last_not_of(' ');
  return trimmed(before).empty() || before[last] == separator;
}

/// Whether it has no quote, or its first one ends a cell.
bool may_continue_a_cell(const std::string& line, char separator) {
  const std::string plain = bounding_quotes(line);
  const std::size_t quote = plain.find('"');
  const std::size_t next = quote == std::string::npos ? quote : plain.find_first_not_of(' ', quote + 1);
  return next == std::string::npos || plain[next] == separator;
}

/// The row that starts in line `at`, which is moved to its last line.
Cells read_row(const std::vector<std::string>& lines, std::size_t& at, char separator,
               const std::filesystem::path& file) {
  std::string text = lines[at];
  if (const auto cells = parse_row(text, separator)) return *cells;
  if (!opens_a_cell(text, separator)) {
    Cells cells = parse_row(text, separator, 0).value_or(Cells());
    std::ranges::transform(cells, cells.begin(), unquoted);
    return cells;
  }
  const std::size_t first = at;
  while (++at < lines.size() && may_continue_a_cell(lines[at], separator)) {
    text += '\n' + lines[at];
    if (lines[at].find('"') == std::string::npos) continue;
    if (const auto cells = parse_row(text, separator)) return *cells;
  }
  throw InputError("bad_list", "Line " + std::to_string(first + 1) + " of " + in_quotes(file) +
                                   " opens a quote that is not closed. Close it, or remove it.");
}

std::vector<std::string> text_lines(const std::filesystem::path& file) {
  const std::string text = support::read_text_file(file);
  if (text.find('\0') != std::string::npos)
    throw InputError("bad_list",
                     in_quotes(file) + " is not UTF-8 text. Save it as UTF-8; in Excel, as 'CSV UTF-8'.");
  if (std::max<std::size_t>(std::ranges::count(text, '\n'), std::ranges::count(text, '\r')) > most_lines)
    refuse_too_large(file, most_lines, "lines");
  std::vector<std::string> lines = lines_of(text);
  if (std::ranges::any_of(lines, [](const std::string& line) { return line.size() > longest_line; }))
    refuse_too_large(file, longest_line, "bytes in a line");
  return lines;
}

/// The separator, if the line is the table's header.
std::optional<char> take_header(Table& table, const std::string& line, support::WordList key_headings) {
  const bool is_comment = trimmed(line, "\t,;\"").starts_with('#');
  const std::vector<Cells> ways = ways_to_split(line);
  for (const std::string_view heading : key_headings) {
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const Table trial{.headings = ways[way]};
      const auto key = trial.column({heading});
      // A column of row numbers is often headed so.
      if (!key || (is_comment && trial.headings.front() != "#")) continue;
      table.headings = trial.headings;
      table.key = *key;
      return separators[way];
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> Table::column(support::WordList names) const {
  const auto plain = [](std::string heading) {
    std::ranges::replace(heading, ' ', '_');
    return lower_case(heading);
  };
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(headings, name, plain);
    if (found != headings.end()) return found - headings.begin();
  }
  return std::nullopt;
}

Table read_table(const std::filesystem::path& file, support::WordList key_headings,
                 const std::function<bool(const std::string&)>& is_data) {
  const std::vector<std::string> lines = text_lines(file);
  Table table{.file = file};
  std::optional<char> separator;
  std::size_t cells = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string& line = lines[at];
    const std::string_view content = trimmed(line, "\t,;\"");
    if (content.empty()) continue;
    if (!separator && !(is_data && is_data(line)) && (separator = take_header(table, line, key_headings)))
      continue;
    if (content.starts_with('#')) {
      table.comments.push_back(line);
    } else if (!separator) {
      table.above.push_back(line);
    } else {
      Cells row = table.headings.size() == 1 ? Cells{lone_cell(line)} : read_row(lines, at, *separator, file);
      row.resize(std::max(row.size(), table.headings.size()));
      if ((cells += row.size()) > most_cells) refuse_too_large(file, most_cells, "cells");
      // Tables that were joined repeat their header.
      if (row != table.headings) table.rows.push_back(std::move(row));
    }
  }
  // A list's reader makes rows of the lines above the header.
  if (cells + table.above.size() * table.headings.size() > most_cells)
    refuse_too_large(file, most_cells, "cells");
  return table;
}

std::vector<Cells> ways_to_split(const std::string& line) {
  std::vector<Cells> ways;
  for (const char separator : separators) ways.push_back(parse_row(line, separator).value_or(Cells()));
  return ways;
}

std::string lone_cell(const std::string& line) { return unquoted(trimmed(line, separators)); }

bool is_blank(const std::string& cell) {
  return support::is_among(lower_case(cell), {"", "n/a", "na", "nan", "#n/a"});
}

}  // namespace mixel::study
