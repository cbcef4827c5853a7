#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

namespace mixel::support {

/// For exponents from -87 to 87, to 1e-5. Unlike a library's, it vectorises on any processor.
inline float quick_exp(float exponent) {
  // Adding this leaves the nearest whole number in the low bits.
  constexpr float rounder = 12582912;
  const float doublings = exponent * std::numbers::log2e_v<float>;
  const float shifted = doublings + rounder;
  const float rest = doublings - (shifted - rounder);
  const float series =
      (((9.6760365e-3F * rest + 5.5922036e-2F) * rest + 2.4022107e-1F) * rest + 6.9312102e-1F) * rest + 1;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(series) +
                              (std::bit_cast<std::uint32_t>(shifted) << 23));
}

}  // namespace mixel::support
