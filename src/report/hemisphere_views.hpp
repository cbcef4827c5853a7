#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mixel/io/geometry.hpp"
#include "mixel/result.hpp"

namespace mixel::report {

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
