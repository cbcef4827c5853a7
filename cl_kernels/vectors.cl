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
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define FLOATS_AT(address) LOAD(address)
#define PREFETCH(address) (void)0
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

__constant float lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
