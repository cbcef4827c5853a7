#pragma once

#include <optional>
#include <string>

#include "mixel/options.hpp"
#include "support/words.hpp"

namespace mixel::io {

/// A series' description, which the scanner's maker or its operator typed, read as words.
class SeriesName {
 public:
  explicit SeriesName(const std::string& description);

  /// Whether it has one of these words or runs of words, which are given in lower case. A number is a word of
  /// its own, except in "t1" and "t2": "AxT1w_INV2+C" has "ax", "t1", "w", "inv 2" and "+ c".
  bool has(support::WordList phrases) const;
  bool ends_with(support::WordList phrases) const;
  /// For names so distinctive that they also count inside a word, as "spgr" does in "FSPGR".
  bool has_part(support::WordList parts) const;

  /// Empty if it names none, or several.
  std::optional<Contrast> contrast() const;
  /// True for "T1 +C", false for "T1 pre", and empty if it does not say.
  std::optional<bool> is_after_agent() const;

 private:
  /// The words between blanks. Capitals may or may not start a word, as in "AxFlair" and "mIP", so there is
  /// one text for each reading.
  std::string words_;
  std::string words_by_capitals_;
};

/// Whether the value of a tag such as Contrast/Bolus Agent says that one was given. Operators also type
/// "none" or "0 ml" there.
bool names_an_agent(const std::string& value);

}  // namespace mixel::io
