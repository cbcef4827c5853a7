#include "report/label_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "mixel/colours.hpp"

namespace mixel::report {
namespace {

std::string hex_colour(const Label& label) { return fmt::format("#{:02x}", fmt::join(label.colour, "")); }

Label tissue_label(const Result& result, std::size_t k, io::LabelOrder order) {
  const std::uint32_t rgb = class_rgb(k);
  const auto part = [rgb](int shift) { return static_cast<std::uint8_t>(rgb >> shift); };
  return {label_value(k, order), result.classes[k].name, {part(16), part(8), part(0)}};
}

/// `line` takes the value, the name and the three parts of the colour.
std::string colour_table(std::string head, const char* line, const std::vector<Label>& labels) {
  for (const Label& label : labels) {
    head += fmt::format(fmt::runtime(line), label.value, label.name, fmt::join(label.colour, " "));
  }
  return head;
}

}  // namespace

int label_value(std::size_t k, io::LabelOrder order) {
  return order == io::LabelOrder::bids ? std::array{3, 1, 2}.at(k) : static_cast<int>(k + 1);
}

std::vector<Label> tissue_labels(const Result& result, io::LabelOrder order) {
  std::vector<Label> labels(result.classes.size());
  for (std::size_t k = 0; k < labels.size(); ++k) labels[k] = tissue_label(result, k, order);
  std::ranges::sort(labels, {}, &Label::value);
  return labels;
}

std::vector<Label> structure_labels(const std::vector<Structure>& structures) {
  std::vector<Label> labels;
  for (const Structure& structure : structures) {
    // These formats end a name at a blank or a quote, and a line at a '#'. A user's atlas may have any.
    std::string& name = labels.emplace_back(Label{structure.code, structure.name, structure.colour}).name;
    std::ranges::replace_if(
        name, [](unsigned char c) { return c <= ' ' || c == '"' || c == '#'; }, '_');
    if (name.find_first_of("=+-@") == 0) name.insert(name.begin(), '_');
  }
  return labels;
}

std::string label_table(const Result& result, io::LabelOrder order, bool with_mapping) {
  // As BIDS spells them.
  constexpr std::array tissues{"Cerebrospinal Fluid", "Gray Matter", "White Matter"};
  const bool named = result.classes.size() == tissues.size();
  const bool mapped = named && with_mapping;
  std::map<int, std::string> rows;
  for (std::size_t k = 0; k < result.classes.size(); ++k) {
    const Label label = tissue_label(result, k, order);
    rows[label.value] = fmt::format(
        "{}\t{}\t{}\t{}{}\n", label.value, named ? tissues.at(k) : "Class " + label.name, label.name,
        hex_colour(label), mapped ? fmt::format("\t{}", label_value(k, io::LabelOrder::bids)) : "");
  }
  std::string table = fmt::format("index\tname\tabbreviation\tcolor{}\n", mapped ? "\tmapping" : "");
  for (const auto& [value, row] : rows) table += row;
  return table;
}

std::string structure_table(const std::vector<Label>& labels) {
  std::string table = "index\tname\tcolor\n";
  for (const Label& label : labels)
    table += fmt::format("{}\t{}\t{}\n", label.value, label.name, hex_colour(label));
  return table;
}

std::string slicer_colours(const std::vector<Label>& labels) {
  return colour_table("# Color table file\n0 Background 0 0 0 0\n", "{} {} {} 255\n", labels);
}

std::string itk_snap_colours(const std::vector<Label>& labels) {
  return colour_table("# ITK-SnAP Label Description File\n0 0 0 0 0 0 0 \"Clear Label\"\n",
                      "{0} {2} 1 1 1 \"{1}\"\n", labels);
}

// Its last column is transparency.
std::string freeview_colours(const std::vector<Label>& labels) {
  return colour_table("0 Unknown 0 0 0 0\n", "{} {} {} 0\n", labels);
}

}  // namespace mixel::report
