#pragma once

#include "extraction/region.hpp"

namespace mixel::extraction {

/// The brain lies within this distance of FlatHead::core.
constexpr float reach_from_core_mm = 24;

/// The surroundings of a brain, with the bias field divided out so that white matter is 1.
struct FlatHead {
  Field image;
  /// The cells that were scanned, less the faces of the block, so that each has six neighbours.
  Region in_view;
  /// White matter that is thick enough to be beyond doubt. It is empty if none was found.
  Region white;
  /// That and the solid tissue next to it, such as the bulk of the cerebellum.
  Region core;
  float darkest_white = 0.85F;
  /// The intensities of the other two tissues.
  float grey = 0;
  float csf = 0;
  /// Darker than `csf` where the ventricles are so narrow that most of their cells hold some tissue.
  float pure_csf = 0;

  /// 0 for CSF and 1 for grey matter.
  float greyness(int i) const { return (image[i] - csf) / (grey - csf); }
};

/// `plateau` is a first guess at the white matter.
FlatHead flatten(const Field& image, const Region& plateau);

}  // namespace mixel::extraction
