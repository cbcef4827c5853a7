#include "roofline/synthetic_brain.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "support/workers.hpp"

namespace mixel::roofline {

SyntheticBrain synthetic_brain(std::size_t side) {
  const double spacing_mm = 160.0 / static_cast<double>(side);
  SyntheticBrain brain{{{side, side, side}, {spacing_mm, spacing_mm, spacing_mm}}, {}};
  brain.voxels.resize(brain.grid.voxels());

  std::vector<double> place(side);
  std::vector<double> fold(side);
  for (std::size_t i = 0; i < side; ++i) {
    place[i] = (2 * static_cast<double>(i) + 1) / static_cast<double>(side) - 1;
    fold[i] = std::sin(15 * place[i]);
  }
  const auto edge = [](double depth) { return std::clamp(0.5 + 40 * depth, 0.0, 1.0); };
  support::parallel_for(side, 0, [&](std::size_t z) {
    std::minstd_rand random(z + 1);
    std::normal_distribution<double> noise(0, 5);
    for (std::size_t y = 0; y < side; ++y) {
      for (std::size_t x = 0; x < side; ++x) {
        const double radius = std::sqrt(place[x] * place[x] + place[y] * place[y] + place[z] * place[z]);
        if (radius > 0.98) continue;
        const double folded = radius + 0.12 * fold[x] * fold[y] * fold[z];
        const double tissue = 45 + 70 * edge(0.92 - folded) + 50 * edge(0.72 - folded);
        const double value = tissue * (1 + 0.1 * place[z]) + noise(random);
        brain.voxels[(z * side + y) * side + x] = static_cast<std::uint8_t>(std::clamp(value, 1.0, 255.0));
      }
    }
  });
  return brain;
}

}  // namespace mixel::roofline
