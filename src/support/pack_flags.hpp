#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace mixel::support {

/// As many bytes as the word has bits, each 0 or 1, as its bits.
template <class Word>
Word pack_flags(const std::uint8_t* flags) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t gather_into_top_byte = 0x0102040810204080;
  std::uint64_t bits = 0;
  for (std::size_t byte = 0; byte < sizeof(Word); ++byte) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + 8 * byte, sizeof eight);
    bits |= eight * gather_into_top_byte >> 56 << 8 * byte;
  }
  return static_cast<Word>(bits);
}

}  // namespace mixel::support
