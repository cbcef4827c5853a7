#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stages/judge/measures.hpp"
#include "stages/judge/opinion.hpp"
#include "stages/judge/samples.hpp"

namespace mixel::judge {

/// What the device gives the host to measure. The evidence must outlive it.
struct Examination {
  Examination(Queue& queue, const Evidence& given);

  /// Of each image. Those of the fit are among the leading image's.
  std::vector<Measures> measure() const;

  /// From the atlas's world to a grid's voxels and back, by the affine alone. The displacement would squeeze
  /// the atlas into whatever is left of a brain.
  image::Affine atlas_to(const Grid& grid) const { return evidence.deformation.from_voxels(grid).inverse(); }
  image::PointMap to_atlas() const {
    return image::PointMap(evidence.deformation.from_voxels(evidence.result.grid));
  }
  /// The distance between the slices of an image as it was given.
  double slice_mm(std::size_t channel) const {
    return std::ranges::max(evidence.channels[channel].original.grid.spacing_mm);
  }

  const Evidence& evidence;
  const support::Workers& workers;
  std::size_t leading;
  /// One for each image.
  std::vector<std::shared_ptr<const Samples>> samples;
  /// Unset without an atlas.
  std::optional<Opinion> opinion;
};

}  // namespace mixel::judge
