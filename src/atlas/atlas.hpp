#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "atlas/regions.hpp"
#include "image/volume.hpp"
#include "mixel/atlas.hpp"

namespace mixel {

/// An atlas in memory, on mixel's own grids. Its world is the MNI's, with the midline at x = 0.
class Atlas {
 public:
  /// These are in the order of the model's components, and then of its pairs that have a prior of their own.
  enum Prior { csf, gm, wm, thalamus, putamen, pallidum, caudate, lesion, stem, wall, prior_count };
  /// Those, padded to one vector.
  using Priors = std::array<std::uint8_t, 16>;
  /// The three tissues come first.
  static constexpr int head_parts = 5;

  std::string name;
  std::string version;
  std::string space;
  atlas::Regions regions;

  /// 0 for CSF and outside the brain, 1 for GM and 2 for WM. At 1.5 mm, the grid of the standard space's
  /// maps.
  image::Volume tissues;
  /// On that grid.
  std::shared_ptr<Priors[]> priors;
  Grid region_grid;
  /// Three maps on that grid, for CSF, GM and WM: the region that such a voxel belongs to.
  std::shared_ptr<std::uint8_t[]> territories;
  std::uint8_t territory(std::size_t voxel, int tissue) const {
    return territories.get()[tissue * region_grid.voxels() + voxel];
  }

  /// The brain's tissues at 3 mm, and the rest of the head in a T1 and a T2, each from 0 to 1.
  std::array<image::Volume, head_parts> head;
};

namespace atlas {

/// Its users share one copy, which is unpacked when there is none.
std::shared_ptr<const Atlas> built_in();

}  // namespace atlas
}  // namespace mixel
