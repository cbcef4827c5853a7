#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace mixel {

/// 0xRRGGBB for the class with label k + 1. It is Okabe and Ito's palette, whose colours stay apart under
/// each kind of colour blindness. The first three also differ in lightness, and show on a grey scan.
constexpr std::uint32_t class_rgb(std::size_t k) {
  constexpr std::array<std::uint32_t, 8> palette{0x56b4e9, 0xd55e00, 0xf0e442, 0x009e73,
                                                 0xcc79a7, 0x0072b2, 0xe69f00, 0x999999};
  return palette[k % palette.size()];
}

/// The built-in atlas gives lesions the same colour. It is plain on a bright lesion, and far from the three
/// tissues' colours and from every structure's, also under each kind of colour blindness.
constexpr std::uint32_t lesion_rgb = 0xcc00ff;

}  // namespace mixel
