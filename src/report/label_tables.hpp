#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mixel/save.hpp"

// What the values of a label image are called, and their colours, in each reader's format.
namespace mixel::report {

struct Label {
  int value = 0;
  std::string name;
  std::array<std::uint8_t, 3> colour{};
};

/// The value in the label image of the class with index k.
int label_value(std::size_t k, io::LabelOrder order);

/// By rising value.
std::vector<Label> tissue_labels(const Result& result, io::LabelOrder order);
std::vector<Label> structure_labels(const std::vector<Structure>& structures);

/// BIDS's look-up tables. `with_mapping` adds the column that gives each tissue's standard label.
std::string label_table(const Result& result, io::LabelOrder order = io::LabelOrder::fast,
                        bool with_mapping = false);
std::string structure_table(const std::vector<Label>& labels);

std::string slicer_colours(const std::vector<Label>& labels);
std::string itk_snap_colours(const std::vector<Label>& labels);
std::string freeview_colours(const std::vector<Label>& labels);

}  // namespace mixel::report
