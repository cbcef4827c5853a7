#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

// The colour scale of cortical thickness.
namespace mixel::support {

/// These lie at even steps from the thinnest to the thickest. They differ in hue more than in lightness,
/// which is left to show the shape.
inline constexpr std::array<std::uint32_t, 5> thickness_colours{0x0050a0, 0x56b4e9, 0xf0e442, 0xe68a00,
                                                                0xc02800};
inline constexpr int thinnest_shown_mm = 1;
inline constexpr int thickest_shown_mm = 4;

/// 0xRRGGBB for a thickness that is not NaN.
inline std::uint32_t thickness_rgb(float mm) {
  constexpr float last = thickness_colours.size() - 1;
  const float place =
      std::clamp(last * (mm - thinnest_shown_mm) / (thickest_shown_mm - thinnest_shown_mm), 0.0F, last);
  const auto below = static_cast<std::size_t>(std::min(place, last - 1));
  std::uint32_t rgb = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    const auto part = [&](std::size_t k) { return static_cast<float>(thickness_colours[k] >> shift & 0xff); };
    const float mixed = part(below) + (place - static_cast<float>(below)) * (part(below + 1) - part(below));
    rgb |= static_cast<std::uint32_t>(mixed) << shift;
  }
  return rgb;
}

}  // namespace mixel::support
