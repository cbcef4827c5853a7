#pragma once

#include <vector>

#include "stages/judge/evidence.hpp"
#include "stages/kernels.hpp"

namespace mixel::judge {

using shared::Sample;

/// The labels of a result with three classes.
enum Label { outside, csf, gm, wm };

inline bool is_lesion(const Sample& sample) { return (sample.flags & SAMPLE_LESION) != 0; }
inline bool is_unexplained(const Sample& sample) { return (sample.flags & SAMPLE_UNEXPLAINED) != 0; }

/// The image that decides the tissues: the one that parts GM and WM best, among the T1s if there are any.
std::size_t leading_channel(const Evidence& evidence);

/// A voxel of one image from each cell of about 4 mm, with what the measures need beside them. Its place in
/// the cell varies, so that no stripes slip through.
struct Samples {
  Samples(Queue& queue, const Evidence& evidence, std::size_t channel);

  /// A sample's intensity without the bias field.
  double corrected(const Sample& sample) const { return base + sample.shade * contrast; }

  Grid grid;
  /// Each class's level in the image, and the distance from the darkest to the brightest.
  std::vector<double> means;
  double range = 1;
  /// A shade is 0 at `base` and 1 at `base + contrast`. These are GM and WM in a T1. In the other
  /// contrasts those are too alike to show an edge, and they are CSF and the tissue that is most like it.
  double base = 0;
  double contrast = 1;
  /// The standard deviation of the noise, in the image's units.
  double noise = 0;
  /// The size of a cell, in voxels.
  std::array<int, 3> cell{};
  bool has_atlas = false;
  std::vector<Sample> all;
};

}  // namespace mixel::judge
