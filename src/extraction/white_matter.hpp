#pragma once

#include "extraction/region.hpp"

namespace mixel::extraction {

/// The connected patch of even intensity that looks most like white matter in T1.
struct WhiteMatter {
  Region cells;
  /// The area over which it is coated by somewhat darker tissue, as by cortex. It is 0 if there is no such
  /// patch.
  float coat_cm2 = 0;
  /// The same for the patch with the best brighter coat: white matter in T2, PD and FLAIR, or muscle in fat.
  float inverted_cm2 = 0;
};

/// It compares only neighbouring intensities, so a bias field does not disturb it.
WhiteMatter find_white_matter(const Field& image, const Region& foreground);

/// Blurs the image as far as its noise demands. Returns the cells that are then clearly brighter than air.
Region denoise(Field& image);

}  // namespace mixel::extraction
