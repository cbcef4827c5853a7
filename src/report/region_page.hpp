#pragma once

#include <optional>
#include <string>

#include "mixel/regions.hpp"

namespace mixel::report {

/// One map's part of the page: its warnings, its slices under the result's outlines, and its table.
std::string region_section(const std::string& name, const Result& result, const RegionTable& table,
                           std::size_t number);

std::string region_page(const std::string& sections_html);

/// A sentence on how far the map was moved, and how well it then matched.
std::string placing_text(const RegionTable& table);

/// Six significant digits, since maps come in any units, or "n/a".
std::string region_figure(const std::optional<double>& value);

}  // namespace mixel::report
