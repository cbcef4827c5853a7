// Segments a volume that the program holds in memory: here, a noisy ball of three shells.
#include <cmath>
#include <iostream>
#include <mixel/engine.hpp>
#include <vector>

int main() try {
  const mixel::Grid grid{{48, 48, 48}, {2, 2, 2}};
  std::vector<float> voxels;
  for (int i = 0; i < 48 * 48 * 48; ++i) {
    const double radius = std::hypot(i % 48 - 24, i / 48 % 48 - 24, i / (48 * 48) - 24);
    const double tissue = radius < 15 ? 110 : radius < 20 ? 80 : 30;
    voxels.push_back(radius < 22 ? tissue + 5 * std::sin(1.0 * i * i) : 0);
  }

  mixel::Engine engine;  // Open it once and reuse it.
  const mixel::Result result = engine.segment(mixel::ImageView(voxels.data(), grid));
  for (const mixel::TissueClass& tissue : result.classes) {
    std::cout << tissue.name << ": " << tissue.volume_ml << " ml\n";
  }
} catch (const mixel::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
