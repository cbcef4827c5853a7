// The vector of voxels that one work-item holds.
//
// LANES     voxels along a row for each work-item: 1, 2, 4, 8 or 16
// ROWS      strips that a group works on at once

#define ITEMS_PER_STRIP (STRIP / LANES)
#define GROUP (ITEMS_PER_STRIP * ROWS)

#define INLINE __attribute__((always_inline))
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
// Unrolled loops keep the small arrays in registers.
#define UNROLLED _Pragma("unroll")

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

#if LANES == 1
#define VECTOR(name) name
#define LOAD(from) (*(from))
#define STORE(value, to) (*(to) = (value))
#else
#define VECTOR(name) PASTE(name, LANES)
#define LOAD(from) VECTOR(vload)(0, from)
#define STORE(value, to) VECTOR(vstore)(value, 0, to)
#endif

typedef VECTOR(float) floatv;
typedef VECTOR(int) intv;
typedef VECTOR(uchar) ucharv;

// For addresses that are a multiple of LANES.
#define ALIGNED(type, address) (*(__global VECTOR(type)*)(address))

// Plain selects: on a CPU the built-in fmax and fmin pay for their handling of NaN.
INLINE floatv larger(floatv a, floatv b) { return a > b ? a : b; }
INLINE floatv smaller(floatv a, floatv b) { return a < b ? a : b; }
INLINE floatv bounded(floatv value, float low, float high) {
  return smaller(larger(value, (floatv)low), (floatv)high);
}
INLINE floatv squared(floatv value) { return value * value; }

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
