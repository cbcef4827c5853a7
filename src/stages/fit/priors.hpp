#pragma once

#include "stages/register/atlas_views.hpp"

namespace mixel::stages {

/// Gathered::seen at each voxel of the mask, as packed bytes.
DeviceImage seen_in_mask(Queue& queue, const ops::Strips& strips, const DeviceImage& seen_cells);

/// Fills the packed `priors` with the atlas's, unless that is empty, and returns each voxel's Warp::nearest
/// in Atlas::region_grid.
DeviceImage sample_atlas(Queue& queue, const ops::Strips& strips, const AtlasViews& views,
                         const registration::Deformation& deformation, const DeviceImage& priors);

struct PriorSources {
  /// From seen_in_mask().
  DeviceImage seen;
  bool has_t1 = true;
  /// From appearance_of(). With it, the priors hold the atlas's and become a blend. Without it, they are the
  /// network's alone.
  DeviceImage appearance = {};
  /// LesionMarks::bits, which let the model find lesions there and nowhere else. Without them, lesions may be
  /// wherever the network sees them.
  DeviceImage marks = {};
};

/// Makes the anatomical model's packed priors. Every device gives the same bytes.
void make_priors(Queue& queue, const ops::Strips& strips, const PriorSources& sources,
                 const DeviceImage& priors);

}  // namespace mixel::stages
