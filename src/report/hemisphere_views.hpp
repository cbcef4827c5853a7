#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mixel/io/geometry.hpp"
#include "mixel/result.hpp"

namespace mixel::report {

/// The colours of thickness, at even steps from the thinnest to the thickest. They differ in hue more than
/// in lightness, which is left to show the shape.
inline constexpr std::array<std::uint32_t, 5> thickness_colours{0x0050a0, 0x56b4e9, 0xf0e442, 0xe68a00,
                                                                0xc02800};
inline constexpr int thinnest_shown_mm = 1;
inline constexpr int thickest_shown_mm = 4;

/// One hemisphere from one side. Superior is up.
struct HemisphereView {
  /// Such as "Left, lateral".
  std::string name;
  bool faces_left = false;
  /// All views of a result have one size and one scale.
  int width = 0;
  int height = 0;
  /// Red, green and blue, row by row. The background is black, and a surface with no cortex on it is grey.
  std::vector<std::uint8_t> pixels;
};

/// The white surface of each hemisphere, lateral and medial, in the colour of the cortex that lies on it.
/// That surface keeps the sulci open. The result must have a thickness. There are no views unless its
/// structures have FreeSurfer's codes.
std::vector<HemisphereView> hemisphere_views(const Result& result, const io::Geometry& geometry);

}  // namespace mixel::report
