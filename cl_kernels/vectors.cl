// The vector of voxels or cells that one work-item holds.
//
// LANES   its length: 1, 2, 4, 8 or 16
// GROUP   work-items that share a block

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

#if defined(__x86_64__) || defined(__aarch64__)
// PoCL cuts a vload into pairs, and does not always join them again.
typedef floatv __attribute__((aligned(4))) unaligned_floatv;
#define FLOATS_AT(address) (*(__global const unaligned_floatv*)(address))
#define STORE_FLOATS(value, address) (*(__global unaligned_floatv*)(address) = (value))
#define PREFETCH(address) __builtin_prefetch(address)
// This marks a loop so short that vectors would only lengthen it, and its compilation.
#define NOT_VECTORISED _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define FLOATS_AT(address) LOAD(address)
#define STORE_FLOATS(value, address) STORE(value, address)
#define PREFETCH(address) (void)0
#define NOT_VECTORISED
#endif

// For addresses that are a multiple of LANES.
#define ALIGNED(type, address) (*(__global VECTOR(type)*)(address))

// Plain selects: on a CPU the built-in fmax and fmin pay for their handling of NaN.
INLINE floatv larger(floatv a, floatv b) { return a > b ? a : b; }
INLINE floatv smaller(floatv a, floatv b) { return a < b ? a : b; }
INLINE floatv bounded(floatv value, float low, float high) {
  return smaller(larger(value, (floatv)low), (floatv)high);
}
INLINE floatv squared(floatv value) { return value * value; }
// The value must not be negative.
INLINE floatv whole_part(floatv value) { return VECTOR(convert_float)(VECTOR(convert_int)(value)); }

// Adds to a uint in local memory. A group of one work-item needs no atomic, which would cost a CPU dearly.
#define ADD_IN_GROUP(address, value) \
  (GROUP == 1 ? (void)(*(address) += (value)) : (void)atomic_add(address, value))

__constant float lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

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
