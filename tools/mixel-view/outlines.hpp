#pragma once

#include <QPainter>
#include <cstdint>
#include <vector>

namespace mixel::view {

/// Draws a thin line along each border between colours, just inside the more vivid of the two. `colours` has
/// a pixel for each voxel of a slice, where 0 is none, and `to_screen` places those voxels.
void paint_outlines(QPainter& painter, const std::vector<std::uint32_t>& colours, const QSize& size,
                    const QTransform& to_screen);

}  // namespace mixel::view
