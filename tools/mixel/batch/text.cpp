#include "text.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fstream>
#include <sstream>

namespace mixel::cli::batch {

std::string lower_case(std::string text) {
  for (char& letter : text) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return text;
}

bool is_utf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text) == text; }

std::string digest(std::string_view text) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:016x}", crc.checksum());
}

std::string count_of(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string in_quotes(const std::filesystem::path& path) { return '\'' + path.string() + '\''; }

std::string file_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace mixel::cli::batch
