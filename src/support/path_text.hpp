#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// A path in a std::string is UTF-8 on Windows, and elsewhere the system's own bytes. path::string() and
// path's constructor may use Windows's local code page instead, which lacks most scripts.
namespace mixel::support {

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

/// With '/' between the parts.
inline std::string generic_text_of(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::vector<std::filesystem::path> paths_of(const std::vector<std::string>& texts) {
  std::vector<std::filesystem::path> paths;
  paths.reserve(texts.size());
  for (const std::string& text : texts) paths.push_back(path_of(text));
  return paths;
}

}  // namespace mixel::support
