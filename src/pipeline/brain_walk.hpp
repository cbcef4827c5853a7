#pragma once

#include <bit>
#include <cstddef>

#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "model/layout.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

/// A voxel of the mask.
struct BrainVoxel {
  std::size_t strip;
  int lane;
  /// In the image's grid.
  std::size_t index;
  image::Point place;
};

/// Shares the mask out among the threads. Each gets `task(walk)` called, in which `walk(visit)` calls
/// `visit(BrainVoxel)` for its voxels. Their places have been through `from_world`.
template <class Task>
void in_tasks(const model::Layout& layout, const image::Affine& from_world, const support::Workers& workers,
              Task task) {
  constexpr std::size_t blocks_per_task = 64;
  const image::Affine from_voxel = from_world * image::voxel_to_world(layout.grid);
  const image::Point step = image::point_of(from_voxel.linear().col(0));
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    task([&](auto visit) {
      for (std::size_t b = first; b < end; ++b) {
        const model::Block& block = layout.blocks[b];
        for (std::size_t s = block.first_strip; s < block.end_strip; ++s) {
          const model::Strip strip = layout.strips[s];
          const image::Point start = image::point_of(
              from_voxel * image::Vector(layout.left + block.x, layout.axes[1].first + strip.y,
                                         layout.axes[2].first + strip.z));
          const std::size_t index = layout.grid_index(block, strip);
          for (unsigned rest = layout.inside[s]; rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            visit(BrainVoxel{s, lane, index + lane, start + step * static_cast<float>(lane)});
          }
        }
      }
    });
  });
}

template <class Visit>
void for_each_in_brain(const model::Layout& layout, const image::Affine& from_world,
                       const support::Workers& workers, Visit visit) {
  in_tasks(layout, from_world, workers, [&](auto walk) { walk(visit); });
}

/// The grid of the mask's bounding box, whose rows hold whole strips.
inline Grid box_of(const model::Layout& layout) {
  return image::grid_of({std::size_t(layout.columns) * model::strip_voxels, std::size_t(layout.axes[1].size),
                         std::size_t(layout.axes[2].size)},
                        image::voxel_to_world(layout.grid) *
                            Eigen::Translation3d(layout.left, layout.axes[1].first, layout.axes[2].first));
}

/// Calls `visit(strip, its first voxel in the box)` for each strip, on all threads.
template <class Visit>
void for_each_strip_in_box(const model::Layout& layout, const support::Workers& workers, Visit visit) {
  workers.for_each(layout.strip_at.size(), [&](std::size_t z) {
    const std::vector<std::int32_t>& strips = layout.strip_at[z];
    for (std::size_t i = 0; i < strips.size(); ++i) {
      if (strips[i] != model::Layout::no_strip)
        visit(std::size_t(strips[i]), (z * strips.size() + i) * model::strip_voxels);
    }
  });
}

}  // namespace mixel::pipeline
