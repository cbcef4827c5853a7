#pragma once

#include <vector>

#include "atlas/atlas.hpp"
#include "engine/run.hpp"
#include "mixel/result.hpp"
#include "stages/kernels.hpp"

namespace mixel::judge {

using shared::Sample;

/// The labels of a result with three classes.
enum Label { outside, csf, gm, wm };

inline bool is_lesion(const Sample& sample) { return (sample.flags & SAMPLE_LESION) != 0; }
inline bool is_unexplained(const Sample& sample) { return (sample.flags & SAMPLE_UNEXPLAINED) != 0; }

/// What a verdict rests on.
struct Evidence {
  const engine::Fitted& fitted;
  /// From engine::describe().
  const Result& result;
  /// The scans that were fitted, as ops::scan_of() gives them.
  const std::vector<DeviceImage>& channels;
  /// Packed shares of lesion, or empty.
  DeviceImage lesions = {};
  bool whole_head = false;
  /// These three are unset where the result was made without an atlas.
  const Atlas* atlas = nullptr;
  DeviceImage atlas_tissues = {};
  registration::Deformation deformation = {};
};

/// A voxel from each cell of about 4 mm, with what the measures need beside them. Its place in the cell
/// varies, so that no stripes slip through.
struct Samples {
  Samples(Queue& queue, const Evidence& evidence);

  /// The channel that parts the last two classes best, and each class's mean in it.
  ImageView image;
  std::vector<double> means;
  /// From the last class but one to the last, in the image's units.
  float contrast = 1;
  /// The standard deviation of the noise, in shades.
  double noise = 0;
  /// The size of a cell, in voxels.
  std::array<int, 3> cell{};

  bool whole_head;
  const Atlas* atlas;
  image::Affine to_subject;
  std::vector<Sample> all;
};

}  // namespace mixel::judge
