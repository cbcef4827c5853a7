#include "maps.hpp"

#include <algorithm>
#include <cmath>

namespace mixel::fast {
namespace {

/// Fractions are expected values, so few are exactly 1.
constexpr float pure_from = 0.9F;

/// Three classes have a code for every pair, and other numbers of classes only for neighbours.
int mixture_code(int main, int other, int classes) {
  if (classes == 3) return 2 + main + other;
  return std::abs(main - other) == 1 ? classes + std::min(main, other) : main;
}

}  // namespace

std::vector<std::uint8_t> binary_map(const Result& result, int k) {
  std::vector<std::uint8_t> map(result.labels.size());
  std::ranges::transform(result.labels, map.begin(), [k](std::uint8_t label) { return label == k + 1; });
  return map;
}

std::vector<std::uint8_t> mixel_types(const Result& result) {
  const auto classes = static_cast<int>(result.fractions.size());
  const std::size_t width = result.grid.size[0];
  std::vector<std::uint8_t> types(result.labels.size());
  std::vector<float> rows(classes * width);
  for (std::size_t first = 0; first < types.size(); first += width) {
    const std::uint8_t* labels = &result.labels[first];
    if (*std::max_element(labels, labels + width) == 0) continue;
    for (int k = 0; k < classes; ++k) result.fractions[k].read(first, width, &rows[k * width]);
    for (std::size_t x = 0; x < width; ++x) {
      if (labels[x] == 0) continue;
      const auto share = [&](int k) { return rows[k * width + x]; };
      const int main = labels[x] - 1;
      int other = main == 0 ? 1 : 0;
      for (int k = other + 1; k < classes; ++k) other = k != main && share(k) > share(other) ? k : other;
      types[first + x] = share(main) >= pure_from ? main : mixture_code(main, other, classes);
    }
  }
  return types;
}

VoxelMap restored(const io::Volume& image, const VoxelMap& bias) {
  return {bias.size(), [image, bias](std::size_t first, std::size_t count, float* out) {
            bias.read(first, count, out);
            image.view().visit([=](const auto* voxels) {
              for (std::size_t i = 0; i < count; ++i) {
                const float value = static_cast<float>(voxels[first + i]) / out[i];
                out[i] = std::isfinite(value) ? value : 0;
              }
            });
          }};
}

}  // namespace mixel::fast
