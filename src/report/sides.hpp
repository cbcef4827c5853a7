#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace mixel::report {

/// One row of a table that has left beside right. A part whose name tells no side stands as the left.
template <class Part>
struct BothSides {
  /// Without the side.
  std::string name;
  const Part* left = nullptr;
  const Part* right = nullptr;
};

/// Pairs the parts by FreeSurfer's names for the sides. One without a twin keeps its whole name.
template <class Part>
std::vector<BothSides<Part>> by_side(const std::vector<Part>& parts) {
  constexpr std::array<std::array<std::string_view, 2>, 2> prefixes{
      {{"Left-", "Right-"}, {"ctx-lh-", "ctx-rh-"}}};
  std::vector<BothSides<Part>> rows;
  for (const Part& part : parts) {
    BothSides<Part> row{part.name, &part};
    bool is_in_twins_row = false;
    for (const auto& sides : prefixes) {
      for (const std::size_t side : {0, 1}) {
        if (!part.name.starts_with(sides[side])) continue;
        const std::string name = part.name.substr(sides[side].size());
        const auto twin = std::ranges::find(parts, std::string(sides[1 - side]) + name, &Part::name);
        if (twin != parts.end()) row = {name, &part, &*twin};
        if (twin == parts.end() && side == 1) row = {part.name, nullptr, &part};
        is_in_twins_row = twin != parts.end() && side == 1;
      }
    }
    if (!is_in_twins_row) rows.push_back(row);
  }
  return rows;
}

}  // namespace mixel::report
