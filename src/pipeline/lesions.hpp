#pragma once

#include <cstdint>
#include <vector>

#include "engine/run.hpp"
#include "mixel/anatomy.hpp"

namespace mixel::pipeline {

/// Indices of voxels in the image's grid.
using Cluster = std::vector<std::size_t>;

/// The parts of a mask whose voxels touch, at least by a corner.
std::vector<Cluster> clusters_of(std::vector<std::uint8_t> mask, const Grid& grid);

/// Of what the model's lesion class has taken so far, keeps the clusters that look like lesions rather than
/// noise, cortex or the wall of a ventricle. Returns 2 in them, 1 next to them and 0 elsewhere, on the
/// image's grid.
std::vector<std::uint8_t> confirm_lesions(engine::Run& run, const std::vector<Contrast>& contrasts,
                                          const support::Workers& workers);

/// From the final maps. `first` is painted over if `keep_filled` is set.
Lesions describe_lesions(engine::Run& run, const model::Maps& maps, const ImageView& first, bool keep_filled,
                         const support::Workers& workers);

/// For a result whose mask left the given lesions out: they join its last tissue, white matter.
void add_given_lesions(std::vector<std::uint8_t> lesions, Result& result);

}  // namespace mixel::pipeline
