#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/words.hpp"

// Tables as people and spreadsheets save them: with tabs, commas or semicolons, and perhaps a title.
namespace mixel::study {

using Cells = std::vector<std::string>;

struct Table {
  /// The lines before the header; all of them if there is none.
  std::vector<std::string> above;
  Cells headings;
  /// The column that made the header one.
  std::size_t key = 0;
  /// Each has at least a cell for each heading.
  std::vector<Cells> rows;
  /// The lines that start with '#'.
  std::vector<std::string> comments;
  std::filesystem::path file;

  /// Of the first of these names that there is. Case does not count, and a blank is as a '_'.
  std::optional<std::size_t> column(support::WordList names) const;
};

/// The header is the first line that has one of `key_headings` and is no `is_data`. Empty lines are dropped.
/// Throws InputError if the file cannot be read, is too large, is no text, or has a quote that is not closed.
Table read_table(const std::filesystem::path& file, support::WordList key_headings,
                 const std::function<bool(const std::string& line)>& is_data = {});

/// One line, by each separator in turn.
std::vector<Cells> ways_to_split(const std::string& line);

/// A line that is one cell, less the separators and quotes around it.
std::string lone_cell(const std::string& line);

/// Whether the cell is empty or says so, as "n/a" does.
bool is_blank(const std::string& cell);

}  // namespace mixel::study
