#pragma once

#include <cstddef>

#include "device/buffer.hpp"

namespace mixel::device {

/// Whether products run on the device. If not, Eigen does them on the host.
inline constexpr bool has_clblast = MIXEL_HAS_CLBLAST != 0;

/// Row-major floats in a buffer. Offset and stride count floats.
struct Matrix {
  const Buffer* buffer = nullptr;
  std::size_t offset = 0;
  /// From one stored row to the next; 0 if they are packed.
  std::size_t stride = 0;
  /// Whether the product uses the transpose of what is stored. Not for the result.
  bool transposed = false;
};

/// C (m x n) = A (m x k) B (k x n), added to C if `accumulate`.
struct Gemm {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
  Matrix a;
  Matrix b;
  Matrix c;
  bool accumulate = false;
};

}  // namespace mixel::device
