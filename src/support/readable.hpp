#pragma once

#include <boost/locale/encoding_utf.hpp>
#include <string>
#include <string_view>

// Whoever includes this needs Boost's headers.
namespace mixel::support {

/// Any bytes as one line of UTF-8. Those that are not UTF-8 are taken as Latin-1, as old file names are.
inline std::string readable(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string shown;
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* start = at;
    auto letter = Utf8::decode(at, end);
    if (letter == boost::locale::utf::illegal || letter == boost::locale::utf::incomplete) {
      letter = static_cast<unsigned char>(*start);
      at = start + 1;
    }
    const bool is_control = letter < ' ' || (letter >= 0x7f && letter < 0xa0);
    Utf8::encode(is_control ? ' ' : letter, std::back_inserter(shown));
  }
  return shown;
}

}  // namespace mixel::support
