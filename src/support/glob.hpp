#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace mixel::support {

/// Whether `letter` is in what stands between the brackets of "[a-z_]" or "[!0-9]".
inline bool is_in_glob_set(std::string_view set, char letter) {
  const bool negated = set.starts_with('!') || set.starts_with('^');
  bool found = false;
  for (std::size_t i = negated ? 1 : 0; i < set.size(); ++i) {
    const char low = set[i];
    if (i + 2 < set.size() && set[i + 1] == '-') i += 2;
    found = found || (low <= letter && letter <= set[i]);
  }
  return found != negated;
}

/// A shell's pattern, with *, ? and [a-z], on bytes. Standard C++ has no fnmatch.
inline bool matches_glob(std::string_view pattern, std::string_view text) {
  // Whether the pattern so far matches the text's first i bytes.
  std::vector<char> reached(text.size() + 1);
  reached[0] = 1;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*') {
      for (std::size_t i = 1; i <= text.size(); ++i) reached[i] |= reached[i - 1];
      continue;
    }
    const std::size_t close = pattern[at] == '[' ? pattern.find(']', at + 2) : std::string_view::npos;
    const bool is_set = close != std::string_view::npos;
    for (std::size_t i = text.size(); i > 0; --i) {
      const char letter = text[i - 1];
      const bool fits = is_set ? is_in_glob_set(pattern.substr(at + 1, close - at - 1), letter)
                               : pattern[at] == '?' || pattern[at] == letter;
      reached[i] = reached[i - 1] != 0 && fits ? 1 : 0;
    }
    reached[0] = 0;
    if (is_set) at = close;
  }
  return reached.back() != 0;
}

}  // namespace mixel::support
