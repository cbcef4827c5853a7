// Comes first in each program on Mesa's Clover. Where it compiles through SPIR-V, version 22.3 aborts the
// process at any built-in function that takes a pointer. These stand in for those that mixel uses, in the
// dialect of Clover's compiler, which is clang.

#define CLOVER_HELPER __attribute__((overloadable, always_inline, internal_linkage))

#define CLOVER_LOAD(type, count, space)                                                \
  CLOVER_HELPER type##count clover_load##count(size_t at, space const type* from) {    \
    type##count value;                                                                 \
    _Pragma("unroll") for (int i = 0; i < count; ++i) value[i] = from[at * count + i]; \
    return value;                                                                      \
  }
#define CLOVER_STORE(type, count, space)                                                 \
  CLOVER_HELPER void clover_store##count(type##count value, size_t at, space type* to) { \
    _Pragma("unroll") for (int i = 0; i < count; ++i) to[at * count + i] = value[i];     \
  }
#define CLOVER_BOTH(type, count, space) CLOVER_LOAD(type, count, space) CLOVER_STORE(type, count, space)
#define CLOVER_SPACES(type, count)    \
  CLOVER_BOTH(type, count, __global)  \
  CLOVER_BOTH(type, count, __local)   \
  CLOVER_BOTH(type, count, __private) \
  CLOVER_LOAD(type, count, __constant)
#define CLOVER_WIDTHS(type) \
  CLOVER_SPACES(type, 2) CLOVER_SPACES(type, 4) CLOVER_SPACES(type, 8) CLOVER_SPACES(type, 16)

CLOVER_WIDTHS(uchar)
CLOVER_WIDTHS(short)
CLOVER_WIDTHS(ushort)
CLOVER_WIDTHS(int)
CLOVER_WIDTHS(uint)
CLOVER_WIDTHS(float)

#define vload2 clover_load2
#define vload4 clover_load4
#define vload8 clover_load8
#define vload16 clover_load16
#define vstore2 clover_store2
#define vstore4 clover_store4
#define vstore8 clover_store8
#define vstore16 clover_store16

// These are SPIR-V's own instructions, for the whole device (1) and in relaxed order (0). With clang's
// ordered atomics, llvmpipe's work-items leave their loops early.
#ifdef __SPIR__
#define CLOVER_ATOMIC(name, type)                                          \
  __attribute__((overloadable)) type name(__global type*, int, int, type); \
  __attribute__((overloadable)) type name(__local type*, int, int, type);
CLOVER_ATOMIC(__spirv_AtomicIAdd, uint)
CLOVER_ATOMIC(__spirv_AtomicSMin, int)
CLOVER_ATOMIC(__spirv_AtomicSMax, int)

#define atomic_add(address, value) __spirv_AtomicIAdd(address, 1, 0, value)
#define atomic_min(address, value) __spirv_AtomicSMin(address, 1, 0, value)
#define atomic_max(address, value) __spirv_AtomicSMax(address, 1, 0, value)
#define atomic_inc(address) atomic_add(address, 1)
#endif
