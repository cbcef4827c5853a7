#pragma once

#include "extraction/volume.hpp"

namespace mixel::extraction {

/// A connected patch of even intensity.
struct Plateau {
  Region cells;
  /// The area in cm2 over which it has the coat that was sought, less a penalty for the rest of its surface.
  float coat_cm2 = 0;
};

/// The patches that look most like white matter under its cortex.
struct WhiteMatter {
  /// With a darker coat, as in T1.
  Plateau t1;
  /// With a brighter coat, as in T2, PD and FLAIR, and as muscle has in T1.
  Plateau inverted;
};

/// It compares only neighbouring intensities, so a bias field does not disturb it.
WhiteMatter find_white_matter(const Field& image, const Region& foreground);

/// The image, blurred as far as its noise demands.
Field denoised(const Field& image);

/// The cells that are clearly brighter than air.
Region foreground(const Field& image);

}  // namespace mixel::extraction
