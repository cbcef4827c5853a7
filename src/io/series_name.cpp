#include "io/series_name.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

namespace mixel::io {
namespace {

using support::is_among;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower_case(char c) { return c >= 'a' && c <= 'z'; }
bool is_letter(char c) { return is_upper(c) || is_lower_case(c); }

/// Whether these letters are nothing but words that are typed before "T1" with no blank, as in "AXSET1".
bool may_lead_a_weighting(std::string_view letters) {
  const support::WordList leads{"ax", "axi", "axial", "sag",   "cor",   "tra", "d",
                                "s",  "e",   "cs",    "se",    "tse",   "fse", "ir",
                                "fs", "pd",  "cube",  "flair", "brain", "pre", "post"};
  return letters.empty() || std::ranges::any_of(leads, [&](std::string_view lead) {
           return letters.starts_with(lead) && may_lead_a_weighting(letters.substr(lead.size()));
         });
}

/// Whether the digits are a 1 or a 2, alone or before the number of "3D".
bool starts_with_weighting(std::string_view rest) {
  if (!rest.starts_with('1') && !rest.starts_with('2')) return false;
  rest.remove_prefix(1);
  return rest.empty() || !is_digit(rest.front()) || rest.starts_with("3d") || rest.starts_with("2d");
}

std::string spaced_words(const std::string& text, bool by_capitals) {
  // No description is longer, but a sidecar's text may be.
  constexpr std::size_t longest = 128;
  const std::string lower = support::lower_case(text.substr(0, longest));
  std::string words = " ";
  for (std::size_t start = 0, end = 1; start < lower.size(); start = end++) {
    const char first = lower[start];
    if (!is_letter(first) && !is_digit(first) && first != '+' && first != '*') continue;
    const auto goes_on = [&](std::size_t at) {
      if (is_digit(first)) return is_digit(text[at]);
      return is_letter(first) && is_letter(text[at]) &&
             !(by_capitals && is_lower_case(text[at - 1]) && is_upper(text[at]));
    };
    while (end < lower.size() && goes_on(end)) ++end;
    std::string word = lower.substr(start, end - start);
    if (const std::string lead = word.substr(0, word.size() - 1);
        word.back() == 't' && starts_with_weighting(lower.substr(end)) && may_lead_a_weighting(lead)) {
      word = (lead.empty() ? "t" : lead + " t") + lower[end++];
      // "T1c" is a usual short form, which "T1-C", a T1 without contrast, must not become.
      if (lower.compare(end, 1, "c") == 0 && (end + 1 == lower.size() || !is_letter(lower[end + 1])))
        word += " +";
    }
    words += word + ' ';
  }
  return words;
}

std::string between_blanks(std::string_view phrase) { return ' ' + std::string(phrase) + ' '; }

bool is_agent_word(const std::string& word) {
  return word.starts_with("gado") || word.starts_with("contrast") || word.starts_with("kontrast") ||
         is_among(word, {"gd", "gad", "gadavist", "km", "ce", "mdc", "enh", "enhanced", "dotarem",
                         "clariscan", "prohance", "multihance", "magnevist", "omniscan"});
}

/// The words that say "without" or "before" ahead of an agent's name.
const support::WordList denials{"pre",  "before", "no",   "non", "without", "wo",    "o",
                                "ohne", "vor",    "sans", "sin", "sem",     "senza", "zonder"};

/// Parts "pregad" and "postcontrast", which are typed as one word.
std::vector<std::string> parted(const std::string& spaced) {
  std::vector<std::string> words;
  for (std::size_t start = 1, end = 0; (end = spaced.find(' ', start)) != std::string::npos;
       start = end + 1) {
    std::string word = spaced.substr(start, end - start);
    for (const std::string_view lead : {"pre", "post", "no", "non"}) {
      if (!word.starts_with(lead) || !is_agent_word(word.substr(lead.size()))) continue;
      words.emplace_back(lead);
      word.erase(0, lead.size());
    }
    words.push_back(word);
  }
  return words;
}

}  // namespace

SeriesName::SeriesName(const std::string& description)
    : words_(spaced_words(description, false)), words_by_capitals_(spaced_words(description, true)) {}

bool SeriesName::has(support::WordList phrases) const {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    return words_.find(between_blanks(phrase)) != std::string::npos ||
           words_by_capitals_.find(between_blanks(phrase)) != std::string::npos;
  });
}

bool SeriesName::ends_with(support::WordList phrases) const {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return words_.ends_with(between_blanks(phrase)); });
}

bool SeriesName::has_part(support::WordList parts) const { return support::has_part(words_, parts); }

std::optional<Contrast> SeriesName::contrast() const {
  const bool t1 = has({"t1", "mp rage", "mp 2 rage"}) || has_part({"mprage", "spgr", "bravo"});
  // A "T1 FLAIR" is weighted by T1.
  if (!t1 && (has_part({"flair", "darkfluid"}) || has({"dark fluid", "da fl"}))) return Contrast::flair;
  const bool t2 = has({"t2"}) && !has({"t2 prep"});
  const bool pd = has({"pd", "pdw"});
  if (int{t1} + int{t2} + int{pd} > 1) return std::nullopt;
  if (t2 || pd) return t2 ? Contrast::t2 : Contrast::pd;
  // The makers' names for fast gradient echoes, which are weighted by T1 unless the name says otherwise.
  if (t1 || has({"uni", "tfl", "fsp", "vibe", "lava", "thrive"})) return Contrast::t1;
  return std::nullopt;
}

std::optional<bool> SeriesName::is_after_agent() const {
  // This is the name of the whole examination.
  if (has({"w wo", "wo w", "w w o", "with and without", "without and with", "pre post", "pre and post"}))
    return std::nullopt;
  const std::vector<std::string> words = parted(words_by_capitals_);
  bool before = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string last = i > 0 ? words[i - 1] : "";
    const std::string next = i + 1 < words.size() ? words[i + 1] : "";
    const bool is_of_something_else =
        last == "ses" || is_among(next, {"op", "operative", "surgery", "surgical", "treatment", "tx", "rt",
                                         "fossa", "mortem", "training", "task", "scan", "sat", "processed"});
    if (is_agent_word(word)) {
      if (!is_among(last, denials) && !is_among(next, {"none", "no", "pre"})) return true;
      before = true;
    }
    if (word == "+" && (last == "c" || next == "c" || next.empty())) return true;
    if (word == "post" && !is_of_something_else) return true;
    before |= (word == "pre" && !is_of_something_else) || is_among(word, {"native", "nativ", "unenhanced"});
  }
  return before ? std::optional(false) : std::nullopt;
}

bool names_an_agent(const std::string& value) {
  const SeriesName name(value);
  if (const auto said = name.is_after_agent()) return *said;
  if (name.has(
          {"no", "none", "nil", "n", "na", "false", "off", "without", "ohne", "kein", "sans", "removed"}) ||
      name.has_part({"anonym"}))
    return false;
  return std::ranges::any_of(parted(spaced_words(value, false)), [](const std::string& word) {
    return word.find_first_not_of('0') != std::string::npos && !is_among(word, {"ml", "cc"});
  });
}

}  // namespace mixel::io
