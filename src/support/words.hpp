#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace mixel::support {

using WordList = std::initializer_list<std::string_view>;

/// The runs of letters and digits, in lower case: "AAHead_Scout 2" gives "aahead", "scout" and "2".
inline std::vector<std::string> words_in(const std::string& text) {
  std::vector<std::string> words(1);
  for (const char c : lower_case(text)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

inline bool is_among(std::string_view word, WordList list) { return std::ranges::count(list, word) > 0; }

inline bool has_word(const std::string& text, WordList list) {
  return std::ranges::any_of(words_in(text), [&](const std::string& word) { return is_among(word, list); });
}

/// Also within a word, and in either case.
inline bool has_part(const std::string& text, WordList list) {
  return std::ranges::any_of(list, [lower = lower_case(text)](std::string_view part) {
    return lower.find(part) != std::string::npos;
  });
}

}  // namespace mixel::support
