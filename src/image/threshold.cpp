#include "image/threshold.hpp"

#include <algorithm>
#include <cmath>

#include "image/trilinear.hpp"
#include "support/large_vector.hpp"

namespace mixel::image {
namespace {

enum Side : std::uint8_t { below = 1, above = 2 };

/// For each cell, the sides of the level that the cells within two steps along each axis lie on.
std::vector<std::uint8_t> sides_nearby(const Volume& field, float level) {
  std::vector<std::uint8_t> sides(field.values.size());
  std::ranges::transform(field.values, sides.begin(),
                         [level](float value) { return value > level ? above : below; });
  const auto& size = field.grid.size;
  // Reading on past the end of a row only adds sides, which is safe.
  for (const std::size_t stride : {std::size_t{1}, size[0], size[0] * size[1]}) {
    std::vector<std::uint8_t> padded(sides.size() + 4 * stride);
    std::ranges::copy(sides, padded.begin() + std::ptrdiff_t(2 * stride));
    for (std::size_t k = 0; k <= 4; ++k)
      std::transform(sides.begin(), sides.end(), padded.begin() + std::ptrdiff_t(k * stride), sides.begin(),
                     std::bit_or());
  }
  return sides;
}

}  // namespace

std::vector<std::uint8_t> voxels_above(const Volume& field, float level, const Grid& grid,
                                       const support::Workers& workers) {
  const std::vector<std::uint8_t> sides = sides_nearby(field, level);
  const Affine to_cell = voxel_to_world(field.grid).inverse() * voxel_to_world(grid);
  const Point step = point_of(to_cell.linear().col(0));
  const Point last = point_of(field.grid.size) - Point(1, 1, 1, 0);
  // So many voxels to each side of one read only the cells within two steps of its nearest.
  const int reach = static_cast<int>(std::min(1.49F / step.abs().maxCoeff(), 8.0F));
  const Trilinear between(field.grid);
  auto mask = support::large_vector<std::uint8_t>(grid.voxels());
  workers.for_each(grid.size[2], [&](std::size_t z) {
    for (std::size_t y = 0; y < grid.size[1]; ++y) {
      const Vector start = to_cell * Vector(0, double(y), double(z));
      // The part of the row that lies in the field's view.
      double first = 0;
      double end = double(grid.size[0]);
      for (int a = 0; a < 3; ++a) {
        const double slope = std::abs(step[a]) > 1e-9F ? step[a] : 1e-9;
        const auto [in, out] = std::minmax({(-0.5 - start[a]) / slope, (last[a] + 0.5 - start[a]) / slope});
        first = std::max(first, std::ceil(in));
        end = std::min(end, std::floor(out) + 1);
      }
      if (first >= end) continue;
      std::uint8_t* const row = &mask[(z * grid.size[1] + y) * grid.size[0]];
      const auto cell_at = [&, origin = point_of(start)](int x) -> Point { return origin + step * float(x); };
      for (int x = int(first); x < int(end); x += 2 * reach + 1) {
        const Eigen::Array4i cell = (cell_at(x + reach).max(0).min(last) + 0.5F).cast<int>();
        const std::uint8_t side =
            sides[(cell[2] * field.grid.size[1] + cell[1]) * field.grid.size[0] + cell[0]];
        for (int i = x; i < std::min(x + 2 * reach + 1, int(end)) && side != below; ++i)
          row[i] = side == above || between.read(field.values.data(), cell_at(i)) > level ? 1 : 0;
      }
    }
  });
  return mask;
}

}  // namespace mixel::image
