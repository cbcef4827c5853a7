#include "pipeline/lesions.hpp"

#include <algorithm>
#include <cmath>

#include "atlas/atlas.hpp"
#include "model/unpack.hpp"
#include "pipeline/clusters.hpp"
#include "support/large_vector.hpp"

namespace mixel::pipeline {
namespace {

constexpr int lesion_part = Atlas::lesion - Atlas::thalamus;

std::vector<std::size_t> mostly_lesion(const model::Layout& layout, const model::Maps& maps,
                                       const support::Workers& workers) {
  constexpr std::size_t blocks_per_task = 128;
  std::vector<std::vector<std::size_t>> of_tasks(layout.blocks.size() / blocks_per_task + 1);
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    for (const model::Block& block : std::span(layout.blocks).subspan(first, end - first)) {
      for (std::size_t s = block.first_strip; s < block.end_strip; ++s) {
        const std::uint8_t* shares = maps.parts.strip(s, lesion_part);
        std::uint8_t any = 0;
        for (int i = 0; i < model::strip_voxels; ++i) any |= shares[i];
        for (int i = 0; i < model::strip_voxels && any != 0; ++i) {
          if (shares[i] > model::whole_part / 2)
            of_tasks[first / blocks_per_task].push_back(layout.grid_index(block, layout.strips[s]) + i);
        }
      }
    }
  });
  return support::joined(of_tasks);
}

Lesions lesions_at(const std::vector<std::size_t>& voxels, const Grid& grid, std::vector<std::uint8_t> mask,
                   VoxelMap probability) {
  for (const std::size_t index : voxels) mask[index] = 1;
  return {std::move(mask), std::move(probability), grid.voxel_ml() * static_cast<double>(voxels.size()),
          clusters_of(voxels, grid, Touching::by_corners).size()};
}

}  // namespace

Lesions describe_lesions(const model::Brain& brain, const model::Maps& maps, std::vector<std::uint8_t> mask,
                         const support::Workers& workers) {
  return lesions_at(mostly_lesion(*brain.layout, maps, workers), brain.layout->grid, std::move(mask),
                    model::part_map(brain, maps.parts, lesion_part));
}

void add_given_lesions(std::vector<std::uint8_t> lesions, Result& result) {
  const auto inside = std::make_shared<const std::vector<std::uint8_t>>(std::move(lesions));
  const auto with_lesions = [&](const VoxelMap& map) {
    return VoxelMap(inside->size(), [inside, map](std::size_t first, std::size_t count, float* out) {
      if (map.size() > 0) map.read(first, count, out);
      for (std::size_t i = 0; i < count; ++i)
        out[i] = (map.size() > 0 ? out[i] : 0) + static_cast<float>((*inside)[first + i]);
    });
  };
  result.fractions.back() = with_lesions(result.fractions.back());
  if (!result.posteriors.empty()) result.posteriors.back() = with_lesions(result.posteriors.back());
  std::vector<std::size_t> voxels;
  for (std::size_t i = 0; i < inside->size(); ++i) {
    if ((*inside)[i] != 0) voxels.push_back(i);
  }
  for (const std::size_t index : voxels) result.labels[index] = result.classes.size();
  result.lesions = lesions_at(voxels, result.grid, *inside, with_lesions({}));
  result.classes.back().volume_ml += result.lesions->volume_ml;
}

}  // namespace mixel::pipeline
