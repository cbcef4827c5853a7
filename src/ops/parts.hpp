#pragma once

#include <cstddef>
#include <vector>

#include "model/bit_mask.hpp"

// Connected parts of a mask. They are found on the host, among its few thousand runs.
namespace mixel::ops {

/// Which voxels are neighbours: those that share a face; the same, but not across thick slices; or those that
/// share a face, an edge or a corner.
enum class Touching { by_faces, by_thin_faces, by_corners };

using Part = std::vector<model::Run>;

/// The parts of the runs of a mask on that grid, in the order in which they begin.
std::vector<Part> parts_of(const std::vector<model::Run>& runs, const Grid& grid, Touching touching);

std::size_t voxels_in(const Part& part);

/// The parts, joined by faces, that measure at least so much.
std::vector<Part> large_parts(const model::BitMask& mask, double least_ml);

/// Returns that part. Of equally large ones, it keeps the one that begins first.
Part keep_largest_part(model::BitMask& mask);

/// Sets the parts of the background that touch no face of the grid. The mask's box must be the whole grid.
void fill_holes(model::BitMask& mask);

}  // namespace mixel::ops
