#include "pipeline/white_level.hpp"

#include <algorithm>

#include "image/blur.hpp"

namespace mixel::pipeline {

WhiteLevel::WhiteLevel(const image::Volume& image, float overall, const NetworkMaps& network,
                       const model::Layout& layout, const support::Workers& workers) {
  constexpr double cell_mm = 8;
  constexpr int pure = 204;
  constexpr int healthy = 8;
  // The overall mean counts as this share of each cell.
  constexpr float imagined = 0.002F;
  const Grid& box = image.grid;
  Grid grid{.spacing_mm = {cell_mm, cell_mm, cell_mm}};
  for (int a = 0; a < 3; ++a) {
    per_voxel_[a] = static_cast<float>(std::min(box.spacing_mm[a] / cell_mm, 1.0));
    grid.size[a] = static_cast<std::size_t>(static_cast<float>(box.size[a]) * per_voxel_[a] + 1.5F);
  }
  const float share = per_voxel_.head<3>().prod();
  image::Volume sums{grid, std::vector<float>(grid.voxels(), imagined * overall)};
  image::Volume counts{grid, std::vector<float>(grid.voxels(), imagined)};
  const auto cell_of = [this](std::size_t at, int axis) {
    const float from_first_edge = static_cast<float>(at) * per_voxel_[axis] + 0.5F;
    return static_cast<std::size_t>(from_first_edge);
  };
  // Each task owns one plane of cells, so the sums do not depend on the threads.
  workers.for_each(grid.size[2], [&](std::size_t plane) {
    for (std::size_t z = 0; z < box.size[2]; ++z) {
      const std::vector<std::int32_t>& strips = layout.strip_at[z];
      for (std::size_t k = 0; k < strips.size() && cell_of(z, 2) == plane; ++k) {
        if (strips[k] == model::Layout::no_strip) continue;
        const float* const values = &image.values[(z * strips.size() + k) * model::strip_voxels];
        const std::size_t row = (plane * grid.size[1] + cell_of(k / layout.columns, 1)) * grid.size[0];
        const std::uint8_t* const white = network.shares().strip(strips[k], NetworkMaps::white);
        const std::uint8_t* const lesion = network.shares().strip(strips[k], NetworkMaps::lesion);
        for (int i = 0; i < model::strip_voxels; ++i) {
          if (white[i] < pure || lesion[i] > healthy || values[i] == 0) continue;
          const std::size_t cell = row + cell_of(k % layout.columns * model::strip_voxels + i, 0);
          sums.values[cell] += share * values[i];
          counts.values[cell] += share;
        }
      }
    }
  });
  sums_ = image::blurred(sums, cell_mm, 1, workers).values;
  counts_ = image::blurred(counts, cell_mm, 1, workers).values;
  between_ = image::Trilinear(grid);
}

}  // namespace mixel::pipeline
