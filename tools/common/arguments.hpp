#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/usage.hpp"
#include "mixel/error.hpp"
#include "support/parse_number.hpp"

namespace mixel::cli {

/// A command line that makes no sense. The program adds a pointer to --help.
struct UsageError : InputError {
  using InputError::InputError;
};

/// `text` as a number; throws UsageError, naming `option`, if it is anything else.
template <class Number>
Number parse_number(std::string_view text, const std::string& option) {
  try {
    return support::parse_number<Number>(text);
  } catch (const InputError& error) {
    throw UsageError("--" + option + ' ' + error.what());
  }
}

/// The words of a command line, checked against its Usage. Every command also takes -h and --help.
class Arguments {
 public:
  /// Throws UsageError.
  Arguments(const Usage& usage, const std::vector<std::string>& words);

  const std::vector<std::string>& operands() const { return operands_; }
  bool has(const std::string& option) const { return values_.contains(option); }

  /// Every value of a repeatable option, in order.
  std::vector<std::string> texts(const std::string& option) const;
  /// The values of each use of an option that takes a list.
  std::vector<std::vector<std::string>> lists(const std::string& option) const;
  std::string text(const std::string& option, const std::string& fallback = "") const;
  /// Throws UsageError if the option was left out.
  std::string required(const std::string& option) const;

  template <class Number>
  Number number(const std::string& option, Number fallback) const {
    return has(option) ? parse_number<Number>(text(option), option) : fallback;
  }

 private:
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>> values_;
  std::map<std::string, std::vector<std::vector<std::string>>> lists_;
};

}  // namespace mixel::cli
