#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "mixel/anatomy.hpp"

namespace mixel::atlas {

/// What the numbers in an atlas's region maps stand for.
struct Regions {
  struct Codes {
    std::uint8_t structure = 0;
    std::uint16_t parcel = 0;
  };

  /// [region][left, right]; 0 for a number that is no region.
  std::array<std::array<Codes, 2>, 256> codes{};
  /// By rising code.
  std::vector<Structure> structures;
  std::vector<Structure> parcels;

  /// Whether it is a part of the cerebral cortex, which has FreeSurfer's code 3 on the left.
  bool is_cortex(std::size_t region) const { return codes[region][0].structure == 3; }
  /// Whether that code is of a parcel that divides the cortex.
  bool is_cortical_parcel(int code) const;
};

/// The first regions are the model's nuclei and its lesions, in their order.
inline constexpr int component_regions = 5;

using TableRow = std::map<std::string, std::string>;

/// The rows under the heading line of a table with tabs between its cells. Throws InputError unless each has
/// those columns.
std::vector<TableRow> table_rows(const std::string& text, const std::string& name,
                                 const std::vector<std::string>& columns);

/// From regions.tsv. Throws InputError.
Regions parse_regions(const std::string& text);

}  // namespace mixel::atlas
