#pragma once

#include <cstddef>

#include "image/affine.hpp"
#include "model/layout.hpp"
#include "support/workers.hpp"

namespace mixel::pipeline {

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

/// Calls `visit(strip, its first voxel in the box)` for each strip, on all threads. `announce` hears of
/// strips before their turn, to prefetch.
template <class Announce, class Visit>
void for_each_strip_in_box(const model::Layout& layout, const support::Workers& workers, Announce announce,
                           Visit visit) {
  workers.for_each(layout.strip_at.size(), [&](std::size_t z) {
    const std::vector<std::int32_t>& strips = layout.strip_at[z];
    for (std::size_t i = 0; i < strips.size(); ++i) {
      announce(layout.strip_ahead(z, i));
      if (strips[i] != model::Layout::no_strip)
        visit(std::size_t(strips[i]), (z * strips.size() + i) * model::strip_voxels);
    }
  });
}

}  // namespace mixel::pipeline
