#pragma once

#include <cstddef>

// Marks a function whose loops are also compiled for AVX2; the loader picks what the processor has. Neither
// form fuses multiplications, so both give the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define MIXEL_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define MIXEL_WIDE_VECTORS
#endif
