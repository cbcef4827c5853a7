#pragma once

#include <fmt/core.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "mixel/colours.hpp"

namespace mixel::report {

/// "#56b4e9"
inline std::string colour_text(std::uint32_t rgb) { return fmt::format("#{:06x}", rgb); }

/// For the class with label k + 1.
inline std::string class_colour(std::size_t k) { return colour_text(class_rgb(k)); }

/// For the lines and bars of a chart on white: the darker of the classes' colours.
inline std::string series_colour(std::size_t i) {
  constexpr std::array<std::uint32_t, 7> colours{class_rgb(5), class_rgb(1), class_rgb(3), class_rgb(4),
                                                 class_rgb(6), class_rgb(0), 0x555555};
  return colour_text(colours.at(i % colours.size()));
}

}  // namespace mixel::report
