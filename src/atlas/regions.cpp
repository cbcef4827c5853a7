#include "atlas/regions.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "mixel/error.hpp"

namespace mixel::atlas {
namespace {

[[noreturn]] void refuse_table(const std::string& name, const std::string& cause) {
  throw InputError("bad_atlas", "The atlas's " + name + ".tsv " + cause + '.');
}

/// Without the spaces, the byte-order mark and the carriage return that editors leave.
std::vector<std::string> cells_of(std::string line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, '\t');) {
    cell.erase(cell.find_last_not_of(" \r") + 1);
    cells.push_back(cell.erase(0, cell.find_first_not_of(' ')));
  }
  return cells;
}

int number_in(const TableRow& row, const std::string& column, int highest) {
  const std::string& text = row.at(column);
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 1 || number > highest)
    refuse_table("regions",
                 "has '" + text + "' as a " + column + ", not a number from 1 to " + std::to_string(highest));
  return number;
}

/// From the columns that start with `lead`. Returns its code.
int add_structure(const TableRow& row, const std::string& lead, int highest, std::vector<Structure>& all) {
  Structure structure{number_in(row, lead + "code", highest), row.at(lead + "name")};
  const std::string& colour = row.at(lead + "colour");
  if (colour.size() != 7 || colour[0] != '#' ||
      colour.find_first_not_of("0123456789abcdefABCDEF", 1) != colour.npos)
    refuse_table("regions", "has '" + colour + "' as a colour, not one such as #1b9e77");
  for (int c = 0; c < 3; ++c) structure.colour[c] = std::stoi(colour.substr(1 + 2 * c, 2), nullptr, 16);
  for (const Structure& other : all) {
    if ((other.code == structure.code) != (other.name == structure.name))
      refuse_table("regions", "does not pair codes and names one to one: see '" + structure.name + "'");
  }
  const auto place = std::ranges::lower_bound(all, structure.code, {}, &Structure::code);
  if (place == all.end() || place->code != structure.code) all.insert(place, structure);
  return structure.code;
}

}  // namespace

std::vector<TableRow> table_rows(const std::string& text, const std::string& name,
                                 const std::vector<std::string>& columns) {
  std::istringstream lines(text);
  std::vector<std::string> headings;
  std::vector<TableRow> rows;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::vector<std::string> cells = cells_of(line);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (headings.empty()) {
      headings = cells;
      continue;
    }
    TableRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < std::min(cells.size(), headings.size()); ++i) row[headings[i]] = cells[i];
    for (const std::string& column : columns) {
      if (row[column].empty()) refuse_table(name, "has no " + column + " in line " + std::to_string(number));
    }
  }
  if (rows.empty()) refuse_table(name, "has no rows");
  return rows;
}

Regions parse_regions(const std::string& text) {
  Regions regions;
  for (const TableRow& row : table_rows(
           text, "regions",
           {"region", "side", "code", "name", "colour", "parcel_code", "parcel_name", "parcel_colour"})) {
    const std::string& side = row.at("side");
    if (side != "left" && side != "right")
      refuse_table("regions", "has '" + side + "' as a side, not left or right");
    Regions::Codes& codes = regions.codes[number_in(row, "region", 255)][side == "right" ? 1 : 0];
    if (codes.structure != 0)
      refuse_table("regions", "has two rows for the " + side + " side of region " + row.at("region"));
    codes.structure = add_structure(row, "", 255, regions.structures);
    codes.parcel = add_structure(row, "parcel_", 65535, regions.parcels);
  }
  for (int region = 1; region < std::ssize(regions.codes); ++region) {
    const auto& [left, right] = regions.codes[region];
    if ((left.structure == 0) != (right.structure == 0) ||
        (region <= component_regions && left.structure == 0))
      refuse_table("regions", "needs a row for each side of region " + std::to_string(region));
  }
  return regions;
}

bool Regions::is_cortical_parcel(int code) const {
  for (std::size_t region = 0; region < codes.size(); ++region) {
    for (const auto [structure, parcel] : codes[region]) {
      if (is_cortex(region) && parcel == code && parcel != structure) return true;
    }
  }
  return false;
}

}  // namespace mixel::atlas
