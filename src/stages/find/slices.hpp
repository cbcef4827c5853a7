#pragma once

#include <optional>
#include <vector>

#include "stages/find/sighting.hpp"

namespace mixel::stages {

/// How much brighter each slice of a 2D scan is than a smooth bias field could explain. Slices that are
/// acquired in turns often differ by a third of the contrast between GM and WM.
struct SliceGains {
  /// From a voxel to the same one of the next slice.
  std::size_t stride = 1;
  std::vector<float> gains;
  /// The intensity of no signal, which a gain leaves as it is.
  float zero = 0;

  float at(std::size_t voxel) const { return gains[voxel / stride % gains.size()]; }
  /// The map with its distance from `origin` multiplied by the gains.
  VoxelMap applied_to(const VoxelMap& map, float origin) const;
};

/// It goes by the white matter that the network sees in each slice. Gives nothing for an image that is
/// not in thick slices, or whose slices are even.
std::optional<SliceGains> slice_gains(Queue& queue, const ImageView& image, const Sighting& sighting);

}  // namespace mixel::stages
