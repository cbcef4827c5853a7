#include "flirt.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "mixel/error.hpp"
#include "number_file.hpp"

namespace mixel::fast {
namespace {

using io::Affine;
using Point = std::array<double, 3>;

double cofactor(const Affine& m, int row, int column) {
  const auto at = [&](int down, int right) { return m[(row + down) % 3][(column + right) % 3]; };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

double determinant(const Affine& m) {
  return m[0][0] * cofactor(m, 0, 0) + m[0][1] * cofactor(m, 0, 1) + m[0][2] * cofactor(m, 0, 2);
}

Affine inverse(const Affine& m) {
  Affine result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      result[row][column] = cofactor(m, column, row) / determinant(m);
      result[row][3] -= result[row][column] * m[column][3];
    }
  }
  return result;
}

Affine product(const Affine& left, const Affine& right) {
  Affine result{};
  for (int row = 0; row < 3; ++row) {
    result[row][3] = left[row][3];
    for (int column = 0; column < 4; ++column) {
      for (int i = 0; i < 3; ++i) result[row][column] += left[row][i] * right[i][column];
    }
  }
  return result;
}

Point transformed(const Affine& m, double x, double y, double z) {
  const auto along = [&](int row) { return m[row][0] * x + m[row][1] * y + m[row][2] * z + m[row][3]; };
  return {along(0), along(1), along(2)};
}

Affine index_to_scaled_voxels(const io::Geometry& geometry) {
  const Grid& grid = geometry.grid();
  Affine scaled{};
  for (int axis = 0; axis < 3; ++axis) scaled[axis][axis] = grid.spacing_mm[axis];
  if (determinant(geometry.affine()) > 0) {
    scaled[0] = {-grid.spacing_mm[0], 0, 0, grid.spacing_mm[0] * static_cast<double>(grid.size[0] - 1)};
  }
  return scaled;
}

float interpolate(const std::vector<float>& voxels, const Grid& grid, const Point& index) {
  std::array<std::array<std::size_t, 2>, 3> at{};
  std::array<std::array<double, 2>, 3> weight{};
  for (int axis = 0; axis < 3; ++axis) {
    const double below = std::floor(index[axis]);
    for (int side = 0; side < 2; ++side) {
      const double neighbour = below + side;
      if (neighbour >= 0 && neighbour < static_cast<double>(grid.size[axis])) {
        at[axis][side] = static_cast<std::size_t>(neighbour);
        weight[axis][side] = 1 - std::abs(index[axis] - neighbour);
      }
    }
  }
  double sum = 0;
  for (int z = 0; z < 2; ++z) {
    for (int y = 0; y < 2; ++y) {
      const float* row = &voxels[(at[2][z] * grid.size[1] + at[1][y]) * grid.size[0]];
      sum += weight[2][z] * weight[1][y] * (weight[0][0] * row[at[0][0]] + weight[0][1] * row[at[0][1]]);
    }
  }
  return static_cast<float>(sum);
}

std::vector<float> finite_floats(const ImageView& image) {
  std::vector<float> values = image.visit(
      [&](const auto* voxels) { return std::vector<float>(voxels, voxels + image.grid.voxels()); });
  std::ranges::replace_if(
      values, [](float value) { return !std::isfinite(value); }, 0.0F);
  return values;
}

}  // namespace

Affine read_flirt_matrix(const std::filesystem::path& file) {
  const std::vector<double> numbers = read_numbers(file, 16, "a FLIRT matrix: 4 rows of 4 numbers");
  Affine matrix{};
  for (std::size_t row = 0; row < 3; ++row) std::copy_n(&numbers[4 * row], 4, matrix[row].begin());
  constexpr double rounding = 1e-6;
  const bool affine =
      std::hypot(numbers[12], numbers[13], numbers[14]) + std::abs(numbers[15] - 1) < rounding;
  if (!affine || std::abs(determinant(matrix)) < rounding) {
    throw InputError("'" + file.string() +
                     "' is no FLIRT matrix: it must have an inverse, and 0 0 0 1 as its last row.");
  }
  return matrix;
}

io::Volume resample(const io::Volume& source, const Affine& source_to_mask, const io::Volume& mask) {
  const Affine to_source =
      product(inverse(product(source_to_mask, index_to_scaled_voxels(source.geometry()))),
              index_to_scaled_voxels(mask.geometry()));
  const std::vector<float> voxels = finite_floats(source.view());
  const Grid& grid = mask.geometry().grid();
  const auto* inside = static_cast<const std::uint8_t*>(mask.view().data);
  const auto values = std::make_shared<std::vector<float>>(grid.voxels());
  for (std::size_t z = 0, i = 0; z < grid.size[2]; ++z) {
    for (std::size_t y = 0; y < grid.size[1]; ++y) {
      for (std::size_t x = 0; x < grid.size[0]; ++x, ++i) {
        if (inside[i] == 0) continue;
        (*values)[i] = interpolate(voxels, source.geometry().grid(), transformed(to_source, x, y, z));
      }
    }
  }
  return {{values, values->data()}, ScalarType::float32, mask.geometry()};
}

}  // namespace mixel::fast
