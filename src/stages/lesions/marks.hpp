#pragma once

#include <cstdint>
#include <vector>

#include "compute/queue.hpp"
#include "model/layout.hpp"

namespace mixel::stages {

/// The runs, in the layout's box, of the voxels whose bits are set. There is a word for each strip, of which
/// the low STRIP bits count.
std::vector<model::Run> runs_in_strips(const model::Layout& layout, const std::vector<std::uint32_t>& words);

/// Where the model may find lesions.
struct LesionMarks {
  /// Their runs in the layout's box.
  std::vector<model::Run> lesions;
  /// A table with a word for each strip. It has a bit for each voxel in a lesion, and then one for each that
  /// is doubtful: white matter that touches a lesion or is not quite normal.
  DeviceImage bits;
};

/// The voxels of the mask that are above 0.5 in `given`. If that is empty there are none.
LesionMarks given_lesions(Queue& queue, const model::Layout& layout, const DeviceImage& given);

/// The connected sets of edges that hold a seed, from weigh_lesions().
LesionMarks find_lesions(const model::Layout& layout, const std::vector<std::uint32_t>& flags, bool in_flair);

/// Sets the lesions' voxels in an image of floats over the layout's box.
void paint_over(Queue& queue, const LesionMarks& marks, float value, const DeviceImage& box);

}  // namespace mixel::stages
