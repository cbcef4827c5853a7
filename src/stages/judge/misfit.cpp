#include "stages/judge/misfit.hpp"

#include <algorithm>
#include <cstdint>
#include <future>

namespace mixel::judge {
namespace {

/// For each cell, how many samples around it misfit, and how many there are.
using Counts = std::vector<Eigen::Array2f>;

/// Whether it is GM deep in the atlas's WM, or WM where the atlas has none near. Lesions and wide CSF
/// spaces are the patient's, and never do.
bool contradicts_atlas(const Sample& sample) {
  if (is_lesion(sample)) return false;
  return sample.label == gm ? sample.atlas_tissue > 1.85F : sample.label == wm && sample.atlas_tissue < 1.05F;
}

/// The cells at the faces are empty, so what wraps around a row adds next to nothing.
void blur(Counts& counts, std::size_t stride) {
  const Counts sharp = counts;
  for (std::size_t i = stride; i + stride < counts.size(); ++i)
    counts[i] = sharp[i - stride] + sharp[i] + sharp[i + stride];
}

}  // namespace

VoxelMap misfit_map(const std::shared_ptr<const Samples>& samples, const std::vector<VoxelMap>& fractions) {
  const Grid& grid = samples->grid;
  const std::array<int, 3> cell = samples->cell;
  Grid cells;
  for (int a = 0; a < 3; ++a) cells.size[a] = (grid.size[a] + cell[a] - 1) / cell[a] + 2;
  // Like the other maps, it is worked out when it is read.
  const std::shared_future<Counts> counts = std::async(std::launch::deferred, [samples, cell, cells] {
    const std::array<std::size_t, 3> strides{1, cells.size[0], cells.size[0] * cells.size[1]};
    Counts around(cells.voxels(), Eigen::Array2f::Zero());
    for (const Sample& sample : samples->all) {
      std::size_t i = 0;
      for (int a = 0; a < 3; ++a) i += (sample.voxel[a] / cell[a] + 1) * strides[a];
      around[i] = {is_unexplained(sample) || (samples->has_atlas && contradicts_atlas(sample)) ? 1.0F : 0.0F,
                   1.0F};
    }
    for (const std::size_t stride : strides) blur(around, stride);
    return around;
  });

  return {grid.voxels(), [counts, cell, size = grid.size, around = image::Trilinear(cells), fractions](
                             std::size_t first, std::size_t count, float* out) {
            // A lone sample at the mask's edge is no region.
            constexpr float least_samples = 9;
            std::fill_n(out, count, 0.0F);
            std::vector<float> shares(count);
            for (const VoxelMap& fraction : fractions) {
              fraction.read(first, count, shares.data());
              std::transform(out, out + count, shares.begin(), out, std::plus());
            }
            const Eigen::Array2f* const in_cells = counts.get().data();
            const image::Point per_voxel = image::Point(cell[0], cell[1], cell[2], 1).inverse();
            for (std::size_t row = first / size[0]; row * size[0] < first + count; ++row) {
              const image::Point start =
                  image::point_of(std::array<std::size_t, 3>{0, row % size[1], row / size[1]}) + 0.5F;
              for (std::size_t i = std::max(row * size[0], first);
                   i < std::min((row + 1) * size[0], first + count); ++i, ++out) {
                if (*out == 0) continue;
                const image::Point voxel = start + image::Point(float(i - row * size[0]), 0, 0, 0);
                const Eigen::Array2f sum = around.read(in_cells, voxel * per_voxel + 0.5F);
                *out = sum[0] / std::max(sum[1], least_samples);
              }
            }
          }};
}

}  // namespace mixel::judge
