// How a group covers strips, and the functions of their voxels that the passes share.
//
// ROWS   strips that a group works on at once

#define ITEMS_PER_STRIP (STRIP / LANES)
#define GROUP (ITEMS_PER_STRIP * ROWS)

// Images and states are positive in the mask and 0 outside it.
INLINE floatv where_inside(floatv marker, floatv value) { return marker > 0.0f ? value : (floatv)0.0f; }

// Tukey's biweight, of a squared distance that is 1 at the cutoff.
INLINE floatv biweight(floatv distance_squared) {
  return squared(larger(1.0f - distance_squared, (floatv)0.0f));
}
