#pragma once

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <cstddef>
#include <cstdint>
#include <string>

// Whoever includes this links Boost's headers and fmt, which the engine does without.
namespace mixel::support {

/// CRC-64/XZ. Stored files hold these sums, so they must stay the same on every machine.
class Checksum {
 public:
  Checksum& add(const void* bytes, std::size_t count) {
    crc_.process_bytes(bytes, count);
    return *this;
  }
  std::uint64_t value() const { return crc_.checksum(); }
  /// 16 hexadecimal digits.
  std::string text() const { return fmt::format("{:016x}", value()); }

 private:
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc_;
};

}  // namespace mixel::support
