#pragma once

#include "extraction/volume.hpp"

namespace mixel::extraction {

/// The surroundings of a brain, with the bias field divided out so that white matter is 1.
struct FlatHead {
  Field image;
  /// The cells that were scanned. The block reaches beyond them.
  Region in_view;
  /// White matter that is thick enough to be beyond doubt.
  Region white;
  Region core;
  float grey = 0;
  float csf = 0;

  /// 0 for CSF and 1 for grey matter.
  float greyness(int i) const { return (image[i] - csf) / (grey - csf); }
};

FlatHead flatten(const Field& image, const Region& plateau);

/// Grey and white matter, parted from the rest of the head where that is cheapest: along the dark layer.
Region cut_out_tissue(const FlatHead& head);

/// The tissue with the CSF in and around it: above one half inside.
Field envelope(const FlatHead& head, const Region& tissue);

}  // namespace mixel::extraction
