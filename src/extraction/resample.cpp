#include "extraction/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/workers.hpp"

namespace mixel::extraction {
namespace {

struct Tap {
  std::size_t index;
  float weight;
};
/// For each position along an axis of the output, the input positions that make it up.
using Taps = std::vector<std::vector<Tap>>;

/// A window as wide as the coarser of the two lattices averages when shrinking and interpolates when
/// enlarging.
Taps taps_between(std::size_t inputs, double input_mm, std::size_t outputs, double output_mm) {
  const double half_window = std::max(1.0, output_mm / input_mm) / 2;
  const auto length = static_cast<double>(inputs);
  Taps taps(outputs);
  for (std::size_t out = 0; out < outputs; ++out) {
    const double offset = (static_cast<double>(out) + 0.5 - static_cast<double>(outputs) / 2) * output_mm;
    const double centre = std::clamp(offset / input_mm + length / 2, 0.5, length - 0.5);
    const double low = std::max(0.0, centre - half_window);
    const double high = std::min(length, centre + half_window);
    for (auto in = static_cast<std::size_t>(low); static_cast<double>(in) < high; ++in) {
      const auto edge = static_cast<double>(in);
      taps[out].push_back(
          {in, static_cast<float>((std::min(high, edge + 1) - std::max(low, edge)) / (high - low))});
    }
  }
  return taps;
}

/// One slice of the output. `input(i)` reads the input, whose size is `size`; `store(i, value)` writes the
/// slice.
template <class Input, class Store>
void resample_slice(Input input, const std::array<std::size_t, 3>& size, const std::array<Taps, 3>& taps,
                    std::size_t z, Store store) {
  std::vector<float> plane(size[0] * size[1]);
  for (const Tap tap : taps[2][z])
    for (std::size_t i = 0; i < plane.size(); ++i)
      plane[i] += tap.weight * input(tap.index * plane.size() + i);
  std::vector<float> row(size[0]);
  for (std::size_t y = 0; y < taps[1].size(); ++y) {
    std::ranges::fill(row, 0.0F);
    for (const Tap tap : taps[1][y])
      for (std::size_t x = 0; x < row.size(); ++x) row[x] += tap.weight * plane[tap.index * row.size() + x];
    if (std::ranges::all_of(row, [](float value) { return value == 0; })) continue;
    for (std::size_t x = 0; x < taps[0].size(); ++x) {
      float sum = 0;
      for (const Tap tap : taps[0][x]) sum += tap.weight * row[tap.index];
      store(y * taps[0].size() + x, sum);
    }
  }
}

}  // namespace

Box field_of_view(const Grid& grid) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    // Rounding away from the half keeps the last digit of a spacing from deciding.
    const double cells = static_cast<double>(grid.size[axis]) * grid.spacing_mm[axis] / cell_mm;
    box.size[axis] = std::max(1, static_cast<int>(cells + 0.6));
  }
  return box;
}

Field to_cells(const ImageView& image, const Survey& surveyed, unsigned threads) {
  const float air = surveyed.air;
  const float scale = 1 / (surveyed.bright - air);
  const auto background = static_cast<float>(surveyed.background.value_or(air));
  const Grid& grid = image.grid;
  Field field(field_of_view(grid));
  std::array<Taps, 3> taps;
  for (int axis = 0; axis < 3; ++axis)
    taps[axis] = taps_between(grid.size[axis], grid.spacing_mm[axis], field.box.size[axis], cell_mm);
  image.visit([&](const auto* voxels) {
    const auto input = [=](std::size_t i) {
      const auto value = static_cast<float>(voxels[i]);
      const bool measured = (std::abs(value) <= std::numeric_limits<float>::max()) & (value != background);
      // A few wild voxels must not swamp the sums.
      return std::min(std::max(((measured ? value : air) - air) * scale, -1.0F), 10.0F);
    };
    support::parallel_for(taps[2].size(), threads, [&](std::size_t z) {
      float* const slice = field.values.data() + z * field.box.stride(2);
      resample_slice(input, grid.size, taps, z, [slice](std::size_t i, float value) { slice[i] = value; });
    });
  });
  return field;
}

std::vector<std::uint8_t> to_voxels(const Field& field, const Grid& grid, unsigned threads) {
  const Field whole = reframed(field, field_of_view(grid));
  std::array<std::size_t, 3> size{};
  std::array<Taps, 3> taps;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = whole.box.size[axis];
    taps[axis] = taps_between(size[axis], cell_mm, grid.size[axis], grid.spacing_mm[axis]);
  }
  std::vector<std::uint8_t> mask(grid.voxels());
  support::parallel_for(grid.size[2], threads, [&](std::size_t z) {
    std::uint8_t* const slice = mask.data() + z * grid.size[0] * grid.size[1];
    resample_slice([&](std::size_t i) { return whole.values[i]; }, size, taps, z,
                   [slice](std::size_t i, float value) { slice[i] = value > 0.5F; });
  });
  return mask;
}

}  // namespace mixel::extraction
