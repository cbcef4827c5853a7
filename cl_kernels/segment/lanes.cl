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

// For exponents from -126 to 126, to 3e-7. Half the cost of a CPU library's, which must handle any input.
INLINE floatv power_of_two(floatv exponent) {
#if LANES < 8
  return exp2(exponent);
#else
  // Adding this leaves the nearest whole number in the low bits.
  const float rounder = 12582912.0f;
  const floatv shifted = exponent + rounder;
  const floatv rest = exponent - (shifted - rounder);
  floatv series = 1.3400432e-3f * rest + 9.6760365e-3f;
  series = series * rest + 5.5503272e-2f;
  series = series * rest + 2.4022107e-1f;
  series = series * rest + 6.9314718e-1f;
  series = series * rest + 1.0f;
  return VECTOR(as_float)(VECTOR(as_int)(series) + (VECTOR(as_int)(shifted) << 23));
#endif
}
