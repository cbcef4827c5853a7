#include "extraction/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "image/separable.hpp"
#include "support/large_vector.hpp"

namespace mixel::extraction {
namespace {

using image::Tap;
using image::Taps;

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

float weighted_sum(const std::vector<Tap>& taps, const std::vector<float>& row) {
  float sum = 0;
  for (const Tap tap : taps) sum += tap.weight * row[tap.index];
  return sum;
}

/// Only the voxels between cells on either side of one half need their sums. `first_reader` has the first
/// voxel that reads each cell or a later one.
void threshold_row(const std::vector<float>& row, const Taps& taps,
                   const std::vector<std::size_t>& first_reader, std::uint8_t* out) {
  int above = 0;
  for (const float value : row) above |= int(value > 0.5F);
  if (above == 0) return;
  for (std::size_t x = 0; x < taps.size();) {
    std::size_t cell = taps[x].front().index;
    const bool inside = row[cell] > 0.5F;
    while (cell < row.size() && (row[cell] > 0.5F) == inside) ++cell;
    const std::size_t end = std::max(x, first_reader[cell]);
    if (inside) std::fill(out + x, out + end, 1);
    if (end < taps.size()) out[end] = weighted_sum(taps[end], row) > 0.5F;
    x = end + 1;
  }
  // At the ends, a part of the weight may lie beyond the block.
  const auto mend = [&](std::size_t x) { out[x] = weighted_sum(taps[x], row) > 0.5F; };
  for (std::size_t x = 0; x < taps.size() && taps[x].front().index == 0; ++x) mend(x);
  for (std::size_t x = first_reader[row.size() - 1]; x < taps.size(); ++x) mend(x);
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

Field to_cells(const ImageView& image, const Survey& surveyed) {
  const float air = surveyed.air;
  const float scale = 1 / (surveyed.bright - air);
  const auto background = static_cast<float>(surveyed.background.value_or(air));
  const Grid& grid = image.grid;
  Field field(field_of_view(grid));
  std::array<Taps, 3> taps;
  for (int axis = 0; axis < 3; ++axis)
    taps[axis] = taps_between(grid.size[axis], grid.spacing_mm[axis], field.box.size[axis], cell_mm);
  const image::RowFilter along_x(taps[0]);
  image.visit([&](const auto* voxels) {
    const auto input = [=](std::size_t i) {
      const auto value = static_cast<float>(voxels[i]);
      const bool measured = (std::abs(value) <= std::numeric_limits<float>::max()) & (value != background);
      // A few wild voxels must not swamp the sums.
      return std::min(std::max(((measured ? value : air) - air) * scale, -1.0F), 10.0F);
    };
    share_out(field.box.size[2], [&](int z) {
      image::resample_rows(input, grid.size, taps, z, [&](std::size_t y, const std::vector<float>& row) {
        along_x.apply(row.data(), field.plane(z) + y * taps[0].size());
      });
    });
  });
  return field;
}

std::vector<std::uint8_t> to_voxels(const Field& field, const Grid& grid, std::vector<std::uint8_t> zeros) {
  const Box view = field_of_view(grid);
  std::array<std::size_t, 3> size{};
  std::array<Taps, 3> taps;
  // Along each axis, the voxels that read the field's block.
  std::array<std::size_t, 3> first{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = field.box.size[axis];
    for (const std::vector<Tap>& of_voxel :
         taps_between(view.size[axis], cell_mm, grid.size[axis], grid.spacing_mm[axis])) {
      std::vector<Tap> in_block;
      for (const Tap tap : of_voxel) {
        // One before the block wraps around to beyond it.
        if (const std::size_t cell = tap.index - field.box.first[axis]; cell < size[axis])
          in_block.push_back({cell, tap.weight});
      }
      if (!in_block.empty()) taps[axis].push_back(in_block);
      if (taps[axis].empty()) ++first[axis];
    }
  }
  std::vector<std::size_t> first_reader(size[0] + 1, taps[0].size());
  for (std::size_t x = taps[0].size(); x-- > 0;)
    std::fill_n(first_reader.begin(), taps[0][x].back().index + 1, x);
  std::vector<std::uint8_t> mask =
      zeros.empty() ? support::large_vector<std::uint8_t>(grid.voxels()) : std::move(zeros);
  share_out(static_cast<int>(taps[2].size()), [&](int z) {
    const auto finish = [&](std::size_t y, const std::vector<float>& row) {
      threshold_row(row, taps[0], first_reader,
                    &mask[((first[2] + z) * grid.size[1] + first[1] + y) * grid.size[0] + first[0]]);
    };
    image::resample_rows([cells = field.values.data()](std::size_t i) { return cells[i]; }, size, taps, z,
                         finish);
  });
  return mask;
}

}  // namespace mixel::extraction
