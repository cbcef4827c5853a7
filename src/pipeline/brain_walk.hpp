#pragma once

#include <bit>
#include <cstddef>

#include "image/affine.hpp"
#include "image/trilinear.hpp"
#include "model/layout.hpp"
#include "registration/deformation.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

/// A strip of the mask, and where its voxels lie in the atlas.
struct BrainStrip {
  std::size_t number = 0;
  /// Of its first voxel in the image's grid.
  std::size_t index = 0;
  unsigned inside = 0;
  std::array<image::Point, model::strip_voxels> places;

  bool has(int lane) const { return (inside >> lane & 1) != 0; }
};

/// Shares the mask out among the threads. Each share gets `task(walk)` called, in which `walk(visit)` calls
/// `visit(BrainStrip)` for its strips.
template <class Task>
void in_tasks(const model::Layout& layout, const registration::Deformation& deformation,
              const support::Workers& workers, Task task) {
  constexpr std::size_t blocks_per_task = 48;
  const image::Affine from_voxel =
      deformation.affine_to_subject().inverse() * image::voxel_to_world(layout.grid);
  const image::Point step = image::point_of(from_voxel.linear().col(0));
  workers.for_ranges(layout.blocks.size(), blocks_per_task, [&](std::size_t first, std::size_t end) {
    task([&](auto visit) {
      BrainStrip strip;
      for (std::size_t b = first; b < end; ++b) {
        const model::Block& block = layout.blocks[b];
        for (strip.number = block.first_strip; strip.number < block.end_strip; ++strip.number) {
          const model::Strip row = layout.strips[strip.number];
          strip.index = layout.grid_index(block, row);
          strip.inside = layout.inside[strip.number];
          const image::Vector voxel(layout.left + block.x, layout.axes[1].first + row.y,
                                    layout.axes[2].first + row.z);
          const int from = std::countr_zero(strip.inside);
          deformation.displace_row(
              image::point_of(from_voxel * voxel) + step * static_cast<float>(from), step,
              std::span(strip.places).subspan(from, std::bit_width(strip.inside) - from));
          visit(strip);
        }
      }
    });
  });
}

template <class Visit>
void for_each_strip(const model::Layout& layout, const registration::Deformation& deformation,
                    const support::Workers& workers, Visit visit) {
  in_tasks(layout, deformation, workers, [&](auto walk) { walk(visit); });
}

/// The grid of the mask's bounding box, whose rows hold whole strips.
inline Grid box_of(const model::Layout& layout) {
  return image::grid_of({std::size_t(layout.columns) * model::strip_voxels, std::size_t(layout.axes[1].size),
                         std::size_t(layout.axes[2].size)},
                        image::voxel_to_world(layout.grid) *
                            Eigen::Translation3d(layout.left, layout.axes[1].first, layout.axes[2].first));
}

/// The strip, or Layout::no_strip, and the lane of a voxel of that box.
inline std::pair<std::int32_t, int> strip_of(const model::Layout& layout, std::size_t index) {
  const std::size_t strip = index / model::strip_voxels;
  const std::size_t in_plane = layout.strip_at[0].size();
  return {layout.strip_at[strip / in_plane][strip % in_plane], index % model::strip_voxels};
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
