#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "support/path_text.hpp"

namespace mixel::support {

/// Of ASCII letters, whatever the locale.
inline std::string lower_case(std::string text) {
  for (char& letter : text) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return text;
}

inline std::string in_quotes(const std::string& text) { return '\'' + text + '\''; }
inline std::string in_quotes(const std::filesystem::path& path) { return in_quotes(text_of(path)); }

/// "1 scan", "2 scans"
inline std::string count_of(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace mixel::support
