#include "report/cohort_row.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "report/batch_note.hpp"
#include "report/cohort_table.hpp"
#include "support/json_file.hpp"

namespace mixel::report {
namespace {

using TableCells = std::vector<std::string>;

/// A batch's cells hold neither tabs nor line ends, so every other cell is written back as it was read.
std::vector<TableCells> read_rows(const std::filesystem::path& file) {
  // A cohort with thickness takes about 3 KB for each scan.
  constexpr std::size_t limit_mib = 1024;
  std::vector<TableCells> rows;
  std::istringstream lines(support::read_text_file(file, limit_mib));
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) continue;
    std::istringstream cells(line + '\t');
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return rows;
}

/// An empty object if the file is absent or damaged.
Json object_in(const std::filesystem::path& file) {
  try {
    Json json = support::read_json_file<Json>(file);
    return json.is_object() ? json : Json::object();
  } catch (const InputError&) {
    return Json::object();
  }
}

/// Whether the statistics no longer have the volumes that the batch recorded for its table.
bool was_replaced(const io::BatchScan& scan) {
  const Json record = object_in(batch_state_file(scan.folder, "scans", scan.name));
  const Json statistics = object_in(std::filesystem::path(scan.prefix) += "_stats.json");
  const auto figures = [](const Json& json, const char* key) {
    Json list = Json::array();
    for (const Json& entry : json.value(key, Json::array()))
      list.push_back(entry.is_array() && !entry.empty() ? entry.back() : entry);
    return list;
  };
  return figures(record, "volumes_ml") != figures(statistics, "volumes_ml") ||
         figures(record, "structures_ml") != figures(statistics, "structures_ml");
}

/// Tells whether it had to. An earlier mixel may have given that name to one of the user's own columns.
bool add_review_column(std::vector<TableCells>& rows, Json& sidecar) {
  TableCells& headings = rows.front();
  if (const auto own = std::ranges::find(headings, "review"); own != headings.end()) {
    if (!sidecar.contains("review") || sidecar.at("review") == Json{{"Description", review_description}})
      return false;
    std::string name = *own;
    while (std::ranges::count(headings, name) > 0) name.insert(0, "participant_");
    const Json entry = sidecar.at("review");
    sidecar[*own = name] = entry;
  }
  for (TableCells& row : rows) row.emplace_back("n/a");
  headings.back() = "review";
  sidecar["review"] = {{"Description", review_description}};
  return true;
}

}  // namespace

void update_row(const io::BatchScan& scan, const io::Review& review) {
  const std::filesystem::path table = scan.folder / "volumes.tsv";
  const std::filesystem::path columns = scan.folder / "volumes.json";
  if (std::error_code absent; !exists(table, absent)) return;
  std::vector<TableCells> rows = read_rows(table);
  if (rows.empty()) return;
  const auto row =
      std::find_if(rows.begin() + 1, rows.end(),
                   [name = tsv_path(scan.name)](const auto& cells) { return cells.front() == name; });
  if (row == rows.end()) return;
  Json sidecar = object_in(columns);
  const bool has_grown = add_review_column(rows, sidecar);
  const auto set = [&](const char* heading, const std::string& text) {
    const std::size_t column = std::ranges::find(rows.front(), heading) - rows.front().begin();
    if (column < rows.front().size() && column < row->size()) (*row)[column] = text;
  };
  set("review", io::review_text(review));
  if (was_replaced(scan)) {
    set("status", "pending");
    set("error", "Its result was replaced, so these figures are stale. Run the batch again.");
  }

  std::string text;
  for (const TableCells& cells : rows) text += fmt::format("{}\n", fmt::join(cells, "\t"));
  io::OutputSet files(has_grown ? std::vector{columns, table} : std::vector{table}, {.overwrite = true});
  if (has_grown) files.write_text(columns, json_text(sidecar));
  files.write_text(table, text);
  files.commit();
}

}  // namespace mixel::report
