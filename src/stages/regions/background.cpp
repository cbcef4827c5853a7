#include "stages/regions/background.hpp"

#include <cmath>

namespace mixel::stages {

void blank_outer_zeros(image::Volume& map) {
  const auto& size = map.grid.size;
  const std::array<std::size_t, 3> strides{1, size[0], size[0] * size[1]};
  const auto blanks = [&](std::size_t i) {
    float& value = map.values[i];
    if (value == 0) value = image::unknown;
    return std::isnan(value);
  };
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t stride = strides[axis];
    for (std::size_t line = 0; line < map.values.size() / size[axis]; ++line) {
      const std::size_t start = line / stride * stride * size[axis] + line % stride;
      std::size_t first = 0;
      std::size_t end = size[axis];
      while (first < end && blanks(start + first * stride)) ++first;
      while (first < end && blanks(start + (end - 1) * stride)) --end;
    }
  }
}

}  // namespace mixel::stages
