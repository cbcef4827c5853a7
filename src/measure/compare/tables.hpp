#pragma once

#include <string>
#include <vector>

#include "measure/compare/comparison.hpp"

// A comparison as plain-text tables, for the terminal and the page alike.
namespace mixel::compare {

struct Table {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  /// An 'l' or an 'r' for each column.
  std::string alignment;
};

Table device_table(const Comparison& comparison);
Table speed_table(const Comparison& comparison);
/// Each kernel's time on each device, with the roof that binds it.
Table kernel_table(const Comparison& comparison);
Table agreement_table(const Comparison& comparison);
/// A row for each two devices.
Table pair_table(const Comparison& comparison);

}  // namespace mixel::compare
