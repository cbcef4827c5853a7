#pragma once

#include <array>
#include <cstddef>

// Okabe and Ito's palette, whose colours stay apart under each kind of colour blindness.
namespace mixel::report {

/// For the class with label k + 1. The first three also differ in lightness, and show on a grey scan.
inline const char* class_colour(std::size_t k) {
  constexpr std::array colours{"#56b4e9", "#d55e00", "#f0e442", "#009e73",
                               "#cc79a7", "#0072b2", "#e69f00", "#999999"};
  return colours.at(k % colours.size());
}

/// For the lines and bars of a chart on white.
inline const char* series_colour(std::size_t i) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"};
  return colours.at(i % colours.size());
}

}  // namespace mixel::report
