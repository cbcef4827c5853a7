#pragma once

#include <cstdint>
#include <vector>

#include "stages/lesions/evidence.hpp"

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

/// The lesions are the connected sets of edges that hold a seed. They are looked for in the FLAIR, if there
/// is one, and in the first image wherever there is none. `unseen` has, for each channel, the voxels of the
/// mask where it saw nothing.
LesionMarks find_lesions(Queue& queue, const LesionSources& sources,
                         const std::vector<model::BitMask>& unseen);

/// The same marks in another mask on the same grid, as far as that holds them.
LesionMarks carry_over(const LesionMarks& marks, const model::Layout& from, const model::Layout& to);

/// The runs of the grid, as far as they lie in the layout's box, and counted from its first voxel.
std::vector<model::Run> in_box(const model::Layout& layout, const std::vector<model::Run>& runs);

/// Sets those runs in an image of floats over the layout's box.
void paint_over(Queue& queue, std::vector<model::Run> runs, float value, const DeviceImage& box);

}  // namespace mixel::stages
