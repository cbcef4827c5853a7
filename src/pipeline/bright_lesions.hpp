#pragma once

#include <cstddef>
#include <vector>

#include "pipeline/lesion_site.hpp"

namespace mixel::pipeline {

/// A FLAIR over the mask's box, without its bias field, and its tissues' means.
struct Flair {
  image::Volume image;
  float gm = 0;
  float wm = 0;
};

struct BrightVoxels {
  std::vector<std::size_t> lesions;
  /// Too bright for white matter, where there is no cortex.
  std::vector<std::size_t> doubtful;
};

/// `shades` is the brain on the scale of Atlas::tissues. Unless it is from a T1, it tells nothing of a lesion
/// that the FLAIR does not.
BrightVoxels bright_lesions(const LesionSite& site, Flair flair, const image::Volume& shades, bool from_t1);

}  // namespace mixel::pipeline
