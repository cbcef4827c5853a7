#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mixel::report {

/// SVG path data for the closed outlines of the pixels whose label is at least `level`. They join the middles
/// of the pixels' edges, in units of half a pixel.
std::string outline_path(const std::vector<std::uint8_t>& labels, int width, int height, int level);

}  // namespace mixel::report
