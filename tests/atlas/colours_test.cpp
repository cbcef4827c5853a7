#include "mixel/colours.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <string>

#include "support/text_file.hpp"

namespace mixel {
namespace {

using Triple = std::array<double, 3>;
using Mixing = std::array<Triple, 3>;

/// On linear RGB: normal sight, then protanopia, deuteranopia and tritanopia after Machado et al. (2009).
constexpr std::array<Mixing, 4> sights{
    Mixing{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    Mixing{{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
    Mixing{{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
    Mixing{{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}}};

Triple mixed(const Mixing& rows, const Triple& in) {
  Triple out{};
  for (std::size_t i = 0; i < 3; ++i)
    out[i] = std::clamp(rows[i][0] * in[0] + rows[i][1] * in[1] + rows[i][2] * in[2], 0.0, 1.0);
  return out;
}

Triple cielab(std::uint32_t rgb, const Mixing& sight) {
  constexpr Mixing to_xyz_over_white{
      {{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}};
  const auto linear = [&](int shift) {
    const double value = (rgb >> shift & 255U) / 255.0;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  };
  Triple f = mixed(to_xyz_over_white, mixed(sight, {linear(16), linear(8), linear(0)}));
  for (double& value : f) value = value > 0.008856 ? std::cbrt(value) : 7.787 * value + 16.0 / 116;
  return {116 * f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])};
}

double least_distance(std::uint32_t first, std::uint32_t second) {
  double least = INFINITY;
  for (const Mixing& sight : sights) {
    const Triple a = cielab(first, sight);
    const Triple b = cielab(second, sight);
    least = std::min(least, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
  }
  return least;
}

TEST(AtlasColours, LesionsStandApartFromEveryStructureAndTissueForEveryReader) {
  std::map<std::string, std::uint32_t> colours{
      {"tissue CSF", class_rgb(0)}, {"tissue GM", class_rgb(1)}, {"tissue WM", class_rgb(2)}};
  std::istringstream table(support::read_text_file(MIXEL_ATLAS "/regions.tsv"));
  std::string line;
  for (std::getline(table, line); std::getline(table, line);) {
    std::string name;
    std::string colour;
    std::istringstream(line) >> name >> name >> name >> name >> colour;
    colours[name] = std::stoul(colour.substr(1), nullptr, 16);
  }
  EXPECT_EQ(colours.at("WM-hypointensities"), lesion_rgb);
  colours.erase("WM-hypointensities");
  for (const auto& [name, rgb] : colours) EXPECT_GT(least_distance(rgb, lesion_rgb), 25) << name;
  EXPECT_GT(least_distance(colours.at("Left-Putamen"), colours.at("Left-Pallidum")), 25);
}

}  // namespace
}  // namespace mixel
